import { lines, quoted, toBytes } from '../command.ts';
import { type Repository, SUBMODULE } from '../repository.ts';

/** One side of a file's diff. A submodule's bytes are its commit's id. */
export interface Side {
  mode: string;
  bytes: string;
}

export interface Difference {
  path: string;
  before: Side | undefined;
  after: Side | undefined;
}

/** Has git diff the given contents in a scratch repository, so that nothing in the real one can affect the result. */
export async function patchOf(repository: Repository, within: string, differences: Difference[]): Promise<string> {
  if (differences.length === 0) return '';
  const commit = (side: 'before' | 'after'): string =>
    `commit refs/heads/${side}\ncommitter <> 0 +0000\ndata 0\n${differences.map((it) => entry(within + it.path, it[side])).join('')}\n`;
  const input = Buffer.from(commit('before') + commit('after'), 'latin1');
  // The real repository's objects are left out, so that git cannot use a forged one in place of the content given here.
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: '' };
  const unpacked = ['-c', 'fastimport.unpackLimit=0', '-c', 'core.fsync=none', '-c', 'core.compression=0'];
  await repository.scratch([...unpacked, 'fast-import', '--quiet', '--force'], { input, env });
  repository.write('info/attributes', '* !diff\n');
  const flags = ['-p', '-M', '--no-color', '--no-ext-diff', '--no-textconv', '--ignore-submodules=none'];
  return repository.scratch(['diff-tree', ...flags, 'before', 'after'], { env });
}

/** Formats comment lines to go between the diffs. */
export function commentLines(texts: string[]): string {
  return toBytes(lines(texts.map((text) => `# ${text}`)));
}

function entry(path: string, side: Side | undefined): string {
  if (!side) return '';
  if (side.mode === SUBMODULE) return `M ${SUBMODULE} ${side.bytes} ${quoted(path)}\n`;
  return `M ${side.mode} inline ${quoted(path)}\ndata ${side.bytes.length}\n${side.bytes}\n`;
}
