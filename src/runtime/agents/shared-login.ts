import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { LOGIN_SYNC_MS, whichWasRenewed } from '../../core/agents/login.ts';
import type { AgentFiles } from '../../core/agents/turn-config.ts';
import { messageOf } from '../../core/errors.ts';
import type { Masker } from '../../core/masking/mask.ts';
import { readRange, removeTree } from '../../host/files/files.ts';

const MAX_LOGIN_BYTES = 1024 * 1024;

interface Login {
  original: string;
  copy: string;
  /** Each text that both have had, oldest first. */
  synced: string[];
}

/**
 * Copies of an agent's login files in a folder that its sandbox can write, which the engine keeps in step with the real
 * ones. A mount of the real file would not do: it comes off when anyone renames a new file into place, and a file that is
 * not there yet cannot be mounted.
 */
export class SharedLogin {
  readonly #masker: Masker;
  readonly #unsaved = new Map<string, string>();
  #folder: string | undefined;
  #logins: Login[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(masker: Masker) {
    this.#masker = masker;
  }

  get writable(): string[] {
    return this.#folder ? [this.#folder] : [];
  }

  get concerns(): string[] {
    return [...this.#unsaved.values()].map(
      (why) => `The agent's renewed login was not saved, so sign in again. ${why}`,
    );
  }

  /** The same files, with the copies in place of the login. */
  share(files: AgentFiles): AgentFiles {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-login-')));
    this.#folder = folder;
    const copyOf = (name: string): string => join(folder, encodeURIComponent(name));
    this.#logins = Object.entries(files.login).map(([name, original]) => ({
      original,
      copy: copyOf(name),
      synced: [],
    }));
    this.#sync();
    this.#timer = setInterval(() => this.#sync(), LOGIN_SYNC_MS).unref();
    const login = Object.fromEntries(Object.keys(files.login).map((name) => [name, copyOf(name)]));
    return { ...files, login, isSandboxed: true };
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    this.#sync();
    this.#logins = [];
    if (this.#folder) await removeTree(this.#folder);
    this.#folder = undefined;
  }

  #sync(): void {
    for (const login of this.#logins) {
      try {
        this.#syncOne(login);
        this.#unsaved.delete(login.original);
      } catch (error) {
        this.#unsaved.set(login.original, messageOf(error));
      }
    }
  }

  /** The agent can put a link in the copy's place, so the copy is never read or written through one. */
  #syncOne(login: Login): void {
    const { original, copy, synced } = login;
    const theirs = orEmpty(() => readFileSync(original, 'utf8'));
    const ours = orEmpty(() => readRange(copy, 0, MAX_LOGIN_BYTES).toString());
    const renewed = whichWasRenewed(synced, theirs, ours);
    if (renewed === 'original') {
      rmSync(copy, { recursive: true, force: true });
      writeFileSync(copy, theirs, { mode: 0o600, flag: 'wx' });
      synced.push(theirs);
    }
    // An agent may save the key that a step gave it as its login. That key is the step's, and not the user's client's.
    if (renewed === 'copy' && (synced.length > 0 || this.#masker.text(ours) === ours)) {
      mkdirSync(dirname(original), { recursive: true, mode: 0o700 });
      // In place, so that a file that is a link or a container's mount stays one.
      writeFileSync(original, ours, { mode: 0o600 });
      synced.push(ours);
    }
  }
}

function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}
