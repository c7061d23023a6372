import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { LOGIN_SYNC_MS, whichWasRenewed } from '../../core/agents/login.ts';
import type { AgentFiles } from '../../core/agents/turn-config.ts';
import { messageOf } from '../../core/errors.ts';

/**
 * A temporary home folder for the agent, with copies of its login and the user's settings. Hooks in the real folder
 * would later run outside the sandbox, so only a renewed login is ever copied back.
 */
export class PrivateHome {
  readonly path = mkdtempSync(join(tmpdir(), 'countersign-agent-'));
  /** The login files are copied rather than linked, because agents replace them by renaming, and some refuse a link. */
  #logins: { original: string; copy: string; synced: string[] }[];
  readonly #timer = setInterval(() => this.#sync(), LOGIN_SYNC_MS);

  constructor({ login, settings }: AgentFiles) {
    for (const [name, original] of Object.entries({ ...login, ...settings })) this.write(name, read(original));
    this.#logins = Object.entries(login).map(([name, original]) => ({
      original,
      copy: join(this.path, name),
      synced: [this.read(name) ?? ''],
    }));
  }

  read(name: string): string | undefined {
    return read(join(this.path, name));
  }

  write(name: string, text: string | undefined): void {
    if (text !== undefined) write(join(this.path, name), text);
  }

  /** Creates a writable folder in this home, and links into it each entry of `original` that it does not have yet. */
  mirror(name: string, original: string): void {
    const folder = join(this.path, name);
    mkdirSync(folder, { recursive: true });
    for (const entry of existsSync(original) ? readdirSync(original) : [])
      if (!existsSync(join(folder, entry))) symlinkSync(join(original, entry), join(folder, entry));
  }

  close(): void {
    clearInterval(this.#timer);
    this.#sync();
    rmSync(this.path, { recursive: true, force: true, maxRetries: 3 });
  }

  #sync(): void {
    for (const login of this.#logins) {
      const { original, copy, synced } = login;
      const texts = { original: read(original) ?? '', copy: read(copy) ?? '' };
      const renewed = whichWasRenewed(synced, texts.original, texts.copy);
      if (!renewed) continue;
      synced.push(texts[renewed]);
      try {
        write(renewed === 'original' ? copy : original, texts[renewed]);
      } catch (error) {
        console.error(`CONCERNS: The agent's renewed login was not saved, so sign in again. ${messageOf(error)}`);
        this.#logins = this.#logins.filter((other) => other !== login);
      }
    }
  }
}

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o600 });
}

function read(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}
