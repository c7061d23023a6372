import { join, relative } from 'node:path';
import type { AgentWrite } from '../../core/runs/agent-write.ts';
import { coverPaths } from '../../core/runs/cover-paths.ts';
import { isInside, statOf } from '../../host/files/files.ts';
import { realPathOf } from '../../host/files/links.ts';
import { mayBeRun } from '../../host/project/workflows/step-files.ts';
import { existing } from '../../host/sandbox/layout/mounts.ts';
import { saveCodeOf } from '../../host/store/records/agent-writes.ts';
import type { Runtime } from '../runtime.ts';
import { findChanges } from './changes.ts';

/** Each path costs every later script a mount, so a longer list names folders in place of their files. */
const MAX_PATHS = 64;
/** These run nothing. Without them, git would add the files of a folder that ignores itself, as `.venv` does. */
const GIT_RULES = /\/\.git(ignore|attributes)$/;

/** The real paths of the code that a record covers. The list is stored, and made again once a file on it has gone. */
export async function codeFilesOf({ project, store }: Runtime, write: AgentWrite): Promise<string[]> {
  const root = project.expand(write.path);
  const listed = write.code?.map((path) => join(root, path));
  // A mount follows links, so a link that has taken a file's place could otherwise hide any path.
  if (listed?.every((path) => realPathOf(path) === path)) return listed;
  // A turn that is still going on has its output folder and its checkout to itself. Elsewhere its files come and go,
  // so a list would be out of date at once, and would cost every script in the project a search of the folder.
  if (write.pending) return existing([project.runsDir]).some((runs) => isInside(runs, root)) ? [root] : [];

  const { since = 0 } = write;
  const found: string[] = [];
  for (const folder of write.ignored?.map(({ path }) => join(root, path)) ?? [root]) {
    const changes = await findChanges({ root: folder, since });
    const files = changes.flatMap(({ path, isCode }) =>
      isCode && !GIT_RULES.test(path) ? fileBehind(path, root, since) : [],
    );
    found.push(...coverPaths(files, MAX_PATHS));
  }
  const code = found.map((path) => relative(root, path));
  await store.write(({ db }) => saveCodeOf(db, write, code));
  return found;
}

/** A link cannot be hidden. If it gives a program's name to another of the agent's files, that file is hidden. */
function fileBehind(path: string, root: string, since: number): string[] {
  const real = realPathOf(path);
  if (real === path) return [path];
  const stats = real && isInside(root, real) && mayBeRun(path, 0) ? statOf(real) : undefined;
  return real && stats?.isFile() && stats.ctimeMs >= since ? [real] : [];
}
