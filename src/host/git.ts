import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { codeOf, StepError } from '../core/errors.ts';
import { sha256 } from '../core/hash.ts';
import { LIMITS } from '../core/limits.ts';
import { formatBytes } from '../core/words.ts';
import { isInside, statOf } from './files.ts';

const TIMEOUT_MS = 300_000;
const SETTINGS = ['core.fsmonitor=false', 'core.hooksPath=/dev/null', 'core.quotePath=false'];
const PLAIN_DIFF = ['--no-color', '--no-ext-diff', '--no-textconv', '--ignore-submodules=all'];

export interface WorkTree {
  /** Of the files as they are, tracked or not. Staging or committing them does not change it. */
  hash: string;
  /** Empty unless it was asked for. */
  diff: Buffer;
}

export interface Reading {
  /** Files to leave out, by their real paths. */
  hidden: string[];
  /** Asks for the diff against HEAD. The commits made from `since` on are part of it. */
  diff?: { since: number | undefined };
}

/** Where a repository lies inside the reviewed folder, and the commit at which the one around it has it. */
interface Nesting {
  prefix: string;
  commit: string | undefined;
}

type Git = (args: string[], input?: Buffer) => Promise<Buffer>;

/**
 * Reads the files under a folder of a git repository, and those of the repositories inside it. It works through a
 * scratch repository that borrows the real one's objects: an agent may have written the real one's config, whose
 * filters and hooks git would run outside the sandbox, and its index and attributes could hide a change.
 */
export async function readWorkTree(folder: string, reading: Reading, nesting?: Nesting): Promise<WorkTree> {
  const real: Git = (args) => git(folder, {}, args);
  const [top = '', common = '', format = '', under = ''] = String(
    await real(['rev-parse', '--show-toplevel', '--git-common-dir', '--show-object-format', '--show-prefix']),
  ).split('\n');
  const here = resolve(top, under);
  if (here !== realpathSync(folder)) throw unreadable(folder, `its settings put its work tree at ${top}`);
  const hidden = reading.hidden.filter((path) => isInside(here, path)).map((path) => relative(here, path));
  const scratchDir = mkdtempSync(join(tmpdir(), 'countersign-git-'));
  try {
    const scratch = await scratchRepository(scratchDir, { folder, top, common: resolve(folder, common), format });
    const emptyTree = String(await scratch(['write-tree'])).trim();
    const nested = await stageFiles(real, scratch, resolve(folder, common, 'info', 'exclude'), hidden);
    const staged = await scratch(['ls-files', '-z', '--stage']);
    if (staged.length === 0 && under && (await scratch(['check-ignore', '.']).then(Boolean, () => false)))
      throw unreadable(folder, `the repository at ${top} ignores it`);

    const start = reading.diff && (nesting ? nesting.commit : await commitBefore(real, reading.diff.since));
    const base = (start && (await existing(scratch, start))) || emptyTree;
    const prefix = nesting?.prefix ?? under;
    const names = [`--src-prefix=a/${nesting ? prefix : ''}`, `--dst-prefix=b/${nesting ? prefix : ''}`];
    const paths = ['.', ...hidden.map((path) => `:(exclude,literal)${path}`)];
    const parts = [staged];
    const diffs = reading.diff
      ? [await scratch(['diff', '--cached', ...PLAIN_DIFF, ...names, base, '--', ...paths])]
      : [];
    for (const path of nested) {
      const commit = /^160000 commit (\w+)/.exec(String(await scratch(['ls-tree', base, path.slice(0, -1)])))?.[1];
      const inner = await readWorkTree(join(folder, path), reading, { prefix: prefix + path, commit });
      parts.push(Buffer.from(`${inner.hash} ${path}\0`));
      diffs.push(inner.diff);
    }
    return { hash: sha256(Buffer.concat(parts)), diff: Buffer.concat(diffs) };
  } finally {
    rmSync(scratchDir, { recursive: true, force: true });
  }
}

async function scratchRepository(
  dir: string,
  { folder, top, common, format }: Record<'folder' | 'top' | 'common' | 'format', string>,
): Promise<Git> {
  await git(dir, {}, ['init', '--quiet', '--template=', `--object-format=${format}`]);
  const env = {
    GIT_DIR: join(dir, '.git'),
    GIT_WORK_TREE: top,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(common, 'objects')),
  };
  mkdirSync(join(env.GIT_DIR, 'info'), { recursive: true });
  writeFileSync(join(env.GIT_DIR, 'info', 'attributes'), '* !diff -ident\n');
  return (args, input) => git(folder, env, args, input);
}

/** Fills the empty scratch index with all that a commit would hold. Gives the folders that are repositories. */
async function stageFiles(real: Git, scratch: Git, excludes: string, hidden: string[]): Promise<string[]> {
  const own = statOf(excludes)?.isFile() ? [`--exclude-from=${excludes}`] : [];
  const listed = Buffer.concat([
    await scratch(['ls-files', '-z', '--others', '--exclude-standard', ...own]),
    // An ignored file that was added by force is committed like any other.
    await real(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']),
  ]);
  // A name need not be UTF-8, and Latin-1 keeps every byte.
  const paths = listed.toString('latin1').split('\0').filter(Boolean);
  const decode = (path: string): string => Buffer.from(path, 'latin1').toString();
  const files = paths.filter((path) => !path.endsWith('/') && !hidden.includes(decode(path)));
  const input = Buffer.from(files.map((path) => `${path}\0`).join(''), 'latin1');
  await scratch(['update-index', '--add', '--remove', '-z', '--stdin'], input);
  return paths.filter((path) => path.endsWith('/')).map(decode);
}

/** HEAD as it was at a time, going by the dates of its commits. Undefined if there is no commit yet. */
async function commitBefore(real: Git, time: number | undefined): Promise<string | undefined> {
  const head = await existing(real, 'HEAD');
  if (!head || time === undefined) return head;
  const since = `--max-age=${Math.floor(time / 1000)}`;
  const later = String(await real(['rev-list', '--first-parent', '--parents', '--min-parents=1', since, head]));
  return later.trim().split('\n').at(-1)?.split(' ')[1] ?? head;
}

function existing(repository: Git, commit: string): Promise<string | undefined> {
  return repository(['rev-parse', '--quiet', '--verify', `${commit}^{commit}`]).then(
    (id) => String(id).trim(),
    () => undefined,
  );
}

function unreadable(folder: string, cause: string | undefined): StepError {
  return new StepError(`Cannot read the git tree at ${folder}: ${cause}.`);
}

function git(cwd: string, variables: Record<string, string>, args: string[], input?: Buffer): Promise<Buffer> {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'));
  // With no protocol allowed, a missing object is never fetched by a command that the repository names.
  const env = { ...Object.fromEntries(inherited), GIT_ALLOW_PROTOCOL: '', ...variables };
  const options = { cwd, env, encoding: 'buffer', maxBuffer: LIMITS.readBytes, timeout: TIMEOUT_MS } as const;
  return new Promise((done, fail) => {
    const child = execFile(
      'git',
      [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args],
      options,
      (error, stdout, stderr) => {
        if (!error) return done(stdout);
        const causes: Record<string, string> = {
          ENOENT: 'git is not installed, or the folder is not there',
          ERR_CHILD_PROCESS_STDIO_MAXBUFFER: `the change is larger than ${formatBytes(LIMITS.readBytes)}`,
        };
        fail(unreadable(cwd, causes[codeOf(error) ?? ''] ?? String(stderr).split('\n')[0]));
      },
    );
    child.stdin?.on('error', () => {}).end(input);
  });
}
