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
import { messageOf } from '../../core/errors.ts';
import { tryParseJson } from '../../core/json.ts';

const SYNC_MS = 250;

/**
 * A folder that stands in for the agent's own, with copies of its login and its user's settings. The real one holds
 * hooks that would later run outside the sandbox, so nothing goes back to it but a renewed login.
 */
export class PrivateHome {
  readonly path = mkdtempSync(join(tmpdir(), 'countersign-agent-'));
  /** Copies and not links: agents replace these files by renaming, and some refuse a link. */
  readonly #logins: { original: string; copy: string; agreed: string | undefined }[];
  readonly #timer = setInterval(() => this.#sync(), SYNC_MS);

  constructor({ login, settings }: OwnFiles) {
    for (const [name, original] of Object.entries({ ...login, ...settings })) this.write(name, read(original));
    this.#logins = Object.entries(login).map(([name, original]) => ({
      original,
      copy: join(this.path, name),
      agreed: this.read(name),
    }));
  }

  read(name: string): string | undefined {
    return read(join(this.path, name));
  }

  write(name: string, text: string | undefined): void {
    if (text === undefined) return;
    mkdirSync(dirname(join(this.path, name)), { recursive: true });
    writeFileSync(join(this.path, name), text, { mode: 0o600 });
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

  /** Both ways, because a renewal cancels the old token for every other turn and for the user's own client. */
  #sync(): void {
    for (const login of this.#logins) {
      const { original, copy, agreed } = login;
      if (agreed === undefined) continue;
      // A file that is being written may be empty or cut short.
      const isNew = (text: string | undefined): text is string =>
        !!text && text !== agreed && (tryParseJson(agreed) === undefined || tryParseJson(text) !== undefined);
      const [ours, theirs] = [read(copy), read(original)];
      const [text, target] = isNew(theirs) ? [theirs, copy] : [ours, original];
      if (!isNew(text)) continue;
      login.agreed = text;
      try {
        writeFileSync(target, text);
      } catch (error) {
        console.error(`CONCERNS: The agent's renewed login was not saved, so sign in again. ${messageOf(error)}`);
        login.agreed = undefined;
      }
    }
  }
}

function read(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}
