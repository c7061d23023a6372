import { join, relative } from 'node:path';
import { isRegularFile } from '../../files/files.ts';
import { lines, records, toBytes, toText } from '../command.ts';
import { Repository } from '../repository.ts';
import { isThere } from './find.ts';

/** The files that this process has marked, by full path, with how many turns need each mark. */
const needed = new Map<string, number>();

/**
 * Marks the tracked files that a sandbox hides as `skip-worktree`, so that git takes them to be unchanged. `record` is
 * given their paths first, so that the marks can be taken off after a crash.
 */
export function markHidden(
  top: string,
  covers: string[],
  isHidden: (path: string) => boolean,
  record: (paths: string[]) => void,
): Promise<void> {
  return Repository.use({ folder: top, hidden: [] }, async (repository) => {
    const names = covers.map((path) => relative(top, path));
    const listed = records(await repository.real(['--literal-pathspecs', 'ls-files', '-z', '-t', '--', ...names]));
    const paths = listed.flatMap((line) => {
      const path = join(top, toText(line.slice(2)));
      // A mark that we did not make is the user's, and stays.
      return (line.startsWith('H') || needed.has(path)) && isThere(path) && isHidden(path) ? [path] : [];
    });
    for (const path of paths) needed.set(path, (needed.get(path) ?? 0) + 1);
    record(paths);
    await setMarks(repository, paths, '--skip-worktree');
  });
}

export async function unmarkHidden(top: string, paths: string[]): Promise<void> {
  const unneeded = paths.filter((path) => {
    const left = (needed.get(path) ?? 1) - 1;
    if (left > 0) needed.set(path, left);
    else needed.delete(path);
    return left === 0;
  });
  if (unneeded.length === 0) return;
  await Repository.use({ folder: top, hidden: [] }, async (repository) => {
    const index = await repository.index();
    const marked = unneeded.filter((path) => index.get(toBytes(relative(top, path)))?.isSkipped);
    await setMarks(repository, marked, '--no-skip-worktree');
  });
}

/** Writing an index can run a filter, so this is done with none of the repository's settings. */
async function setMarks(repository: Repository, paths: string[], flag: string): Promise<void> {
  const index = join(repository.gitDir, 'index');
  if (paths.length === 0 || !isRegularFile(index)) return;
  const input = lines(
    paths.map((path) => toBytes(relative(repository.top, path))),
    '\0',
  );
  await repository.scratch(['update-index', flag, '-z', '--stdin'], { input, env: { GIT_INDEX_FILE: index } });
}

/** Ignore rules for exactly these paths, so that `git add` does not commit the blank that covers an untracked file. */
export function ignoreRules(top: string, paths: string[]): string {
  const rule = (path: string): string =>
    relative(top, path)
      .replace(/[\\*?[ ]/g, '\\$&')
      .replace(/[\n\r]/g, '?');
  return lines(paths.map((path) => `/${rule(path)}`));
}
