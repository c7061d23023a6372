import * as fs from 'node:fs';
import { join } from 'node:path';
import { entryAt } from '../../files/entries.ts';
import { watchFolder } from './watch-folder.ts';

/**
 * A folder that a sandbox is given in place of a real one that has guarded entries. A mount can protect only a file
 * that exists, and is lost when an editor replaces that file. An editor never touches the mounts in a mirror, and a
 * guarded name that a step creates in one never reaches the real folder.
 *
 * Everything else does reach it. Files are hard links, which are created and removed on both sides as they come and go,
 * and subfolders are mounts. A new subfolder is moved to the real folder when the last step that uses the mirror ends.
 */
export class MirrorFolder {
  readonly path: string;
  readonly #real: string;
  /** The guarded names, in lower case, since some file systems ignore case. */
  readonly #guarded: Set<string>;
  readonly #mounted: Set<string>;
  /** The identity of each file when the two folders were last in sync on it. */
  readonly #lastSynced = new Map<string, string | undefined>();
  #users = 0;
  #stopWatching: (() => void)[] = [];

  /** `mounted` are the entries that the sandbox mounts something on. */
  constructor(path: string, real: string, guarded: string[], mounted: string[]) {
    this.path = path;
    this.#real = real;
    this.#guarded = new Set(guarded.map((name) => name.toLowerCase()));
    this.#mounted = new Set(mounted);
  }

  /** Syncs the mirror for a step that is about to start. Throws if one of the files cannot be hard-linked. */
  enter(): void {
    if (this.#users++ === 0) {
      if (fs.mkdirSync(this.path, { recursive: true })) this.#initialise();
      this.#stopWatching = [this.path, this.#real].map((folder) => watchFolder(folder, (name) => this.#onChange(name)));
    }
    for (const name of this.#names()) this.#syncFile(name);
  }

  /** Copies a step's changes to the real folder. Any guarded names that it created are deleted, and returned. */
  leave(): string[] {
    this.abandon();
    const discarded: string[] = [];
    for (const name of this.#names()) {
      const own = join(this.path, name);
      this.#syncFile(name);
      if (this.#guarded.has(name.toLowerCase())) {
        if (!entryAt(own)) continue;
        discarded.push(name);
        fs.rmSync(own, { recursive: true, force: true });
      } else if (this.#users === 0 && entryAt(own)?.isDirectory()) {
        moveOrMerge(own, join(this.#real, name));
        this.#lastSynced.delete(name);
      }
    }
    return discarded;
  }

  /** Undoes an `enter`, without copying anything to the real folder. */
  abandon(): void {
    if (--this.#users === 0) for (const stop of this.#stopWatching) stop();
  }

  /** Gives a new mirror the real folder's owner and mode, and creates a mount point for each mount. */
  #initialise(): void {
    const { mode, uid, gid } = fs.statSync(this.#real);
    // git refuses to work in another user's folder, and must decide as it would in the real one.
    if (process.getuid?.() === 0) fs.chownSync(this.path, uid, gid);
    fs.chmodSync(this.path, mode | 0o700);
    for (const name of this.#mounted) {
      const [own, real] = [join(this.path, name), join(this.#real, name)];
      const entry = entryAt(real);
      if (entry?.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(real), own);
      else if (entry?.isDirectory()) fs.mkdirSync(own);
      else fs.writeFileSync(own, '');
    }
  }

  #names(): string[] {
    const names = new Set([...fs.readdirSync(this.path), ...fs.readdirSync(this.#real)]);
    return [...names].filter((name) => !this.#mounted.has(name));
  }

  #onChange(name: string): void {
    try {
      if (!this.#mounted.has(name)) this.#syncFile(name);
    } catch {
      // `leave` tries again, and reports what still fails.
    }
  }

  /** Copies a file's change from one folder to the other. If it has changed in both, the step's version wins. */
  #syncFile(name: string): void {
    if (this.#guarded.has(name.toLowerCase())) return;
    const [own, real] = [join(this.path, name), join(this.#real, name)];
    const [ours, theirs, lastSynced] = [identityOf(own), identityOf(real), this.#lastSynced.get(name)];
    if (ours === FOLDER || theirs === FOLDER) return;
    const isOurs = ours !== lastSynced && (ours !== undefined || theirs === lastSynced);
    if (ours !== theirs && !this.#copy(isOurs ? own : real, isOurs ? real : own, isOurs ? ours : theirs)) return;
    this.#lastSynced.set(name, isOurs ? ours : theirs);
  }

  /** Returns false if `from` changed meanwhile. A later call will pick that change up. */
  #copy(from: string, to: string, identity: string | undefined): boolean {
    if (identity === undefined) {
      fs.rmSync(to, { force: true });
      return true;
    }
    const next = `${this.path}.next`;
    try {
      // A symbolic link is recreated. Hard-linking it would alter its change time, which tells whether a step made it.
      if (identity.startsWith(LINK)) fs.symlinkSync(identity.slice(LINK.length), next);
      else fs.linkSync(from, next);
      if (identityOf(next) !== identity) return false;
      fs.renameSync(next, to);
      return true;
    } catch (error) {
      if (identityOf(from) !== identity) return false;
      throw error;
    } finally {
      fs.rmSync(next, { force: true });
    }
  }
}

const FOLDER = 'folder';
const LINK = 'link to ';

function identityOf(path: string): string | undefined {
  const stats = entryAt(path);
  if (stats?.isSymbolicLink()) return LINK + fs.readlinkSync(path);
  return stats?.isDirectory() ? FOLDER : stats?.ino.toString();
}

/** Moves a file or a folder. If somebody has made that folder meanwhile, the two are merged. No link is followed. */
function moveOrMerge(from: string, to: string): void {
  const isFolder = entryAt(from)?.isDirectory();
  const there = entryAt(to);
  if (isFolder && there?.isDirectory()) {
    for (const name of fs.readdirSync(from)) moveOrMerge(join(from, name), join(to, name));
    fs.rmdirSync(from);
  } else {
    if (isFolder && there) fs.rmSync(to);
    fs.renameSync(from, to);
  }
}
