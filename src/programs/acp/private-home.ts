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
import type { OwnFiles } from '../../core/agents/brief.ts';
import { LOGIN_SYNC_MS, renewedIn } from '../../core/agents/login.ts';
import { messageOf } from '../../core/errors.ts';

/**
 * A folder that stands in for the agent's own, with copies of its login and its user's settings. The real one holds
 * hooks that would later run outside the sandbox, so nothing goes back to it but a renewed login.
 */
export class PrivateHome {
  readonly path = mkdtempSync(join(tmpdir(), 'countersign-agent-'));
  /** Copies and not links: agents replace these files by renaming, and some refuse a link. */
  #logins: { original: string; copy: string; agreed: string }[];
  readonly #timer = setInterval(() => this.#sync(), LOGIN_SYNC_MS);

  constructor({ login, settings }: OwnFiles) {
    for (const [name, original] of Object.entries({ ...login, ...settings })) this.write(name, read(original));
    this.#logins = Object.entries(login).map(([name, original]) => ({
      original,
      copy: join(this.path, name),
      agreed: this.read(name) ?? '',
    }));
  }

  read(name: string): string | undefined {
    return read(join(this.path, name));
  }

  write(name: string, text: string | undefined): void {
    if (text !== undefined) write(join(this.path, name), text);
  }

  /** Makes a folder here that can take new files, with a link to each thing in `original` that it lacks. */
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
      const { original, copy, agreed } = login;
      const texts = { original: read(original) ?? '', copy: read(copy) ?? '' };
      const renewed = renewedIn(agreed, texts.original, texts.copy);
      if (!renewed) continue;
      login.agreed = texts[renewed];
      try {
        write(renewed === 'original' ? copy : original, login.agreed);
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
