import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { isInside } from '../files/files.ts';
import { type Call, git, lines, records, toBytes, toText, unreadable } from './command.ts';

export const FILE = '100644';
export const EXECUTABLE = '100755';
export const LINK = '120000';
export const SUBMODULE = '160000';

/** One version of a file, as git names it. */
export interface Version {
  mode: string;
  id: string;
}

export interface IndexEntry extends Version {
  /** Marked as outside a sparse checkout. */
  isSkipped: boolean;
}

export interface Place {
  folder: string;
  /** Files and folders to leave out, by their real paths. */
  hidden: string[];
  /** The user has chosen to run what agents wrote with no sandbox. */
  isSandboxOff?: boolean;
}

/**
 * The part of a repository that is under one folder. An agent may have written the repository's configuration, so git
 * is run there only to list what is stored. Everything else runs in a scratch repository that borrows its objects.
 */
export class Repository {
  readonly place: Place;
  readonly top: string;
  /** The folder's path from the top, with a final slash. Empty if it is the top. */
  readonly prefix: string;
  readonly gitDir: string;
  readonly commonDir: string;
  readonly head: string | undefined;
  readonly scratchDir: string;
  readonly format: string;
  readonly hidden: string[];

  static async use<T>(place: Place, work: (repository: Repository) => Promise<T>): Promise<T> {
    const facts = ['--show-toplevel', '--absolute-git-dir', '--git-common-dir', '--show-object-format'];
    const found = await git(place.folder, ['rev-parse', ...facts, '--show-prefix', '--revs-only', 'HEAD^{commit}']);
    const repository = new Repository(place, toText(found).split('\n'));
    try {
      return await work(repository);
    } finally {
      rmSync(repository.scratchDir, { recursive: true, force: true });
    }
  }

  private constructor(place: Place, [top = '', gitDir = '', common = '', format = '', prefix = '', head]: string[]) {
    const here = realpathSync(place.folder);
    if (resolve(top, prefix) !== here) throw unreadable(place.folder, `its settings put its work tree at ${top}`);
    this.place = place;
    this.top = top;
    this.prefix = toBytes(prefix);
    this.gitDir = gitDir;
    this.commonDir = resolve(here, common);
    this.head = head || undefined;
    this.format = format;
    this.hidden = place.hidden.filter((path) => isInside(here, path)).map((path) => toBytes(relative(top, path)));
    this.scratchDir = mkdtempSync(join(tmpdir(), 'countersign-git-'));
    this.write('HEAD', 'ref: refs/heads/main\n');
    this.write('config', `[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = ${format}\n`);
    for (const folder of ['objects', 'refs', 'info']) mkdirSync(join(this.scratchDir, folder));
  }

  real(args: string[], input = ''): Promise<string> {
    return git(this.top, args, { input });
  }

  /** Runs git with none of the repository's or the user's settings. */
  scratch(args: string[], call: Call = {}): Promise<string> {
    const env = {
      GIT_DIR: this.scratchDir,
      GIT_WORK_TREE: this.top,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(this.commonDir, 'objects')),
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_CONFIG_COUNT: '0',
      GIT_ATTR_NOSYSTEM: '1',
      ...call.env,
    };
    return git(env.GIT_WORK_TREE, ['-c', 'core.attributesFile=/dev/null', ...args], { ...call, env });
  }

  /** Writes a file of the scratch repository, and gives its path. */
  write(name: string, bytes: string): string {
    const path = join(this.scratchDir, name);
    writeFileSync(path, bytes, 'latin1');
    return path;
  }

  covers(path: string): boolean {
    return path.startsWith(this.prefix) && !this.hidden.some((hidden) => `${path}/`.startsWith(`${hidden}/`));
  }

  onDisk(path: string): Buffer {
    return Buffer.from(`${toBytes(this.top)}/${path}`, 'latin1');
  }

  /** A repository inside this one. */
  inner(path: string): Place {
    return { ...this.place, folder: join(this.top, toText(path)) };
  }

  /** A hash that gives a blob's id once it has been fed the blob's bytes. */
  blobHash(size: number): ReturnType<typeof createHash> {
    return createHash(this.format).update(`blob ${size}\0`);
  }

  idOf(bytes: string): string {
    return this.blobHash(bytes.length).update(bytes, 'latin1').digest('hex');
  }

  /** Every file of a commit, outside the folder too. */
  async filesOf(commit: string | undefined): Promise<Map<string, Version>> {
    const listed = commit ? records(await this.scratch(['ls-tree', '-r', '-z', commit])) : [];
    return new Map(
      listed.map((line) => {
        const [[mode = '', , id = ''], path] = splitAtTab(line);
        return [path, { mode, id }];
      }),
    );
  }

  /** Reads the index. For a file with a conflict, which cannot be committed yet, it returns our side. */
  async index(): Promise<Map<string, IndexEntry>> {
    const entries = new Map<string, IndexEntry>();
    for (const line of records(await this.real(['ls-files', '-z', '--stage', '-t']))) {
      const [[tag, mode = '', id = '', stage], path] = splitAtTab(line);
      if ((stage === '0' || stage === '2') && this.covers(path))
        entries.set(path, { mode, id, isSkipped: tag === 'S' });
    }
    return entries;
  }

  /** The sizes of those objects that this clone has. */
  async sizes(names: string[]): Promise<Map<string, number>> {
    if (names.length === 0) return new Map();
    const found = await this.scratch(['cat-file', '--batch-check=%(objectsize)'], { input: lines(names) });
    const sizes = records(found, '\n').map((size, index) => [names[index] as string, Number(size)] as const);
    return new Map(sizes.filter(([, size]) => !Number.isNaN(size)));
  }

  /** The blobs that this clone has. Each is checked against its id, since git itself would serve a forged one. */
  async blobs(ids: string[]): Promise<Map<string, string>> {
    const output = ids.length > 0 ? await this.scratch(['cat-file', '--batch'], { input: lines(ids) }) : '';
    const blobs = new Map<string, string>();
    for (let at = 0; at < output.length; ) {
      const start = output.indexOf('\n', at) + 1;
      const [id = '', , size] = output.slice(at, start - 1).split(' ');
      at = size === undefined ? start : start + Number(size) + 1;
      const bytes = output.slice(start, at - 1);
      if (this.idOf(bytes) === id) blobs.set(id, bytes);
    }
    return blobs;
  }
}

export function isSame(a: Version | undefined, b: Version | undefined): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}

function splitAtTab(line: string): [string[], string] {
  const tab = line.indexOf('\t');
  return [line.slice(0, tab).split(' '), line.slice(tab + 1)];
}
