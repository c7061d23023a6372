import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { codeOf, StepError } from '../core/errors.ts';
import { sha256 } from '../core/hash.ts';
import { LIMITS } from '../core/limits.ts';
import { formatBytes } from '../core/words.ts';

const TIMEOUT_MS = 300_000;

export interface WorkTree {
  /** Of the files as they are, tracked or not. Staging or committing them does not change it. */
  hash: string;
  /** Against HEAD, if it was asked for. */
  diff: Buffer | undefined;
}

/**
 * Reads the files under a folder of a git repository. It works through a scratch repository that borrows the
 * real one's objects: an agent may have written the real one's config, whose filters and hooks git would run
 * outside the sandbox, and its index and attributes could hide a change.
 */
export async function readWorkTree(folder: string, withDiff: boolean): Promise<WorkTree> {
  const real = (...args: string[]): Promise<Buffer> => git(folder, {}, args);
  const [top = '', common = '', format = ''] = String(
    await real('rev-parse', '--show-toplevel', '--git-common-dir', '--show-object-format'),
  ).split('\n');
  const head = await real('rev-parse', '--quiet', '--verify', 'HEAD').then(String, () => '');
  const scratch = mkdtempSync(join(tmpdir(), 'countersign-git-'));
  try {
    await git(scratch, {}, ['init', '--quiet', '--template=', `--object-format=${format}`]);
    const env = {
      GIT_DIR: join(scratch, '.git'),
      GIT_WORK_TREE: top,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(resolve(folder, common, 'objects')),
    };
    mkdirSync(join(env.GIT_DIR, 'info'), { recursive: true });
    writeFileSync(join(env.GIT_DIR, 'info', 'attributes'), '* !diff\n');
    const inScratch = (args: string[], input?: Buffer): Promise<Buffer> => git(folder, env, args, input);
    const base = head.trim() || String(await inScratch(['write-tree'])).trim();
    await inScratch(['read-tree', base]);
    await inScratch(['add', '--all', '.']);
    // An ignored file that was added by force is committed like any other.
    const forced = await real('ls-files', '-z', '--cached', '--ignored', '--exclude-standard');
    if (forced.length > 0) await inScratch(['update-index', '--add', '--remove', '-z', '--stdin'], forced);
    const options = ['--no-color', '--no-ext-diff', '--no-textconv', '--src-prefix=a/', '--dst-prefix=b/'];
    return {
      hash: sha256(await inScratch(['ls-files', '-z', '--stage'])),
      diff: withDiff ? await inScratch(['diff', '--cached', ...options, base, '--', '.']) : undefined,
    };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function git(cwd: string, variables: Record<string, string>, args: string[], input?: Buffer): Promise<Buffer> {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'));
  const env = { ...Object.fromEntries(inherited), ...variables };
  const options = { cwd, env, encoding: 'buffer', maxBuffer: LIMITS.readBytes, timeout: TIMEOUT_MS } as const;
  return new Promise((done, fail) => {
    const child = execFile(
      'git',
      ['-c', 'core.fsmonitor=false', '-c', 'core.hooksPath=/dev/null', ...args],
      options,
      (error, stdout, stderr) => {
        if (!error) return done(stdout);
        const causes: Record<string, string> = {
          ENOENT: 'git is not installed, or the folder is not there',
          ERR_CHILD_PROCESS_STDIO_MAXBUFFER: `the change is larger than ${formatBytes(LIMITS.readBytes)}`,
        };
        fail(
          new StepError(
            `Cannot read the git tree at ${cwd}: ${causes[codeOf(error) ?? ''] ?? String(stderr).split('\n')[0]}.`,
          ),
        );
      },
    );
    child.stdin?.on('error', () => {}).end(input);
  });
}
