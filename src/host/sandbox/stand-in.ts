import * as fs from 'node:fs';
import { join } from 'node:path';
import { watchFolder } from './watch-folder.ts';

/**
 * A folder that a sandbox is given in place of a real one that has guarded entries. A mount can guard only what exists,
 * and is lost when an editor replaces the file under it. Mounts in a stand-in are out of the editor's way, and a guarded
 * name that a step creates there goes nowhere.
 *
 * Everything else reaches the real folder: files are hard links, which are made and removed on both sides as they come
 * and go, and subfolders are mounts. A new subfolder is moved over when the last step that uses the stand-in has ended.
 */
export class StandIn {
  readonly path: string;
  readonly #real: string;
  /** In lower case, as some disks ignore case. */
  readonly #guarded: Set<string>;
  readonly #mounted: Set<string>;
  /** What each name was when the two folders last agreed on it. */
  readonly #agreed = new Map<string, string | undefined>();
  #users = 0;
  #stopWatching: (() => void)[] = [];

  /** `mounted` are the entries that the sandbox mounts something on. */
  constructor(path: string, real: string, guarded: string[], mounted: string[]) {
    this.path = path;
    this.#real = real;
    this.#guarded = new Set(guarded.map((name) => name.toLowerCase()));
    this.#mounted = new Set(mounted);
  }

  /** Throws where the disk allows no hard link to one of the files. */
  enter(): void {
    if (this.#users++ === 0) {
      if (fs.mkdirSync(this.path, { recursive: true })) this.#furnish();
      this.#stopWatching = [this.path, this.#real].map((folder) => watchFolder(folder, (name) => this.#follow(name)));
    }
    for (const name of this.#names()) this.#syncFile(name);
  }

  /** Carries over what a step did. Gives the guarded names that were created in the stand-in, and are thrown away. */
  leave(): string[] {
    this.abandon();
    const planted: string[] = [];
    for (const name of this.#names()) {
      const own = join(this.path, name);
      this.#syncFile(name);
      if (this.#guarded.has(name.toLowerCase())) {
        if (!entryAt(own)) continue;
        planted.push(name);
        fs.rmSync(own, { recursive: true, force: true });
      } else if (this.#users === 0 && entryAt(own)?.isDirectory()) {
        moveOver(own, join(this.#real, name));
        this.#agreed.delete(name);
      }
    }
    return planted;
  }

  /** Undoes an `enter`, and carries nothing over. */
  abandon(): void {
    if (--this.#users === 0) for (const stop of this.#stopWatching) stop();
  }

  /** Gives it the real folder's mode, and a place for each mount. */
  #furnish(): void {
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

  #follow(name: string): void {
    try {
      if (!this.#mounted.has(name)) this.#syncFile(name);
    } catch {
      // `leave` tries again, and reports what still fails.
    }
  }

  /** Makes the side that has not changed like the one that has. If both have, the step's file wins. */
  #syncFile(name: string): void {
    if (this.#guarded.has(name.toLowerCase())) return;
    const [own, real] = [join(this.path, name), join(this.#real, name)];
    const [ours, theirs, agreed] = [identityOf(own), identityOf(real), this.#agreed.get(name)];
    if (ours === FOLDER || theirs === FOLDER) return;
    const isOurs = ours !== agreed && (ours !== undefined || theirs === agreed);
    if (ours !== theirs && !this.#copy(isOurs ? own : real, isOurs ? real : own, isOurs ? ours : theirs)) return;
    this.#agreed.set(name, isOurs ? ours : theirs);
  }

  /** False if `from` changed meanwhile, which a later call will find. */
  #copy(from: string, to: string, identity: string | undefined): boolean {
    if (identity === undefined) {
      fs.rmSync(to, { force: true });
      return true;
    }
    const next = `${this.path}.next`;
    try {
      // A hard link to a link would change the time by which a planted link is known.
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

export function entryAt(path: string): fs.BigIntStats | undefined {
  return fs.lstatSync(path, { throwIfNoEntry: false, bigint: true });
}

function identityOf(path: string): string | undefined {
  const stats = entryAt(path);
  if (stats?.isSymbolicLink()) return LINK + fs.readlinkSync(path);
  return stats?.isDirectory() ? FOLDER : stats?.ino.toString();
}

/** Merges into a folder that somebody else has made meanwhile. It follows no link. */
function moveOver(from: string, to: string): void {
  const isFolder = entryAt(from)?.isDirectory();
  const there = entryAt(to);
  if (isFolder && there?.isDirectory()) {
    for (const name of fs.readdirSync(from)) moveOver(join(from, name), join(to, name));
    fs.rmdirSync(from);
  } else {
    if (isFolder && there) fs.rmSync(to);
    fs.renameSync(from, to);
  }
}
