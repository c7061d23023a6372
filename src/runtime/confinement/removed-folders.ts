import { resolve } from 'node:path';
import type { Visit } from '../../core/next/state.ts';
import { targetsOf } from '../../core/shell/command-targets.ts';
import { statOf } from '../../host/files/files.ts';
import { followed } from '../../host/files/links.ts';
import type { Job } from '../attempt/job.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { useOf } from '../reviewed/use.ts';

/**
 * A quick test that avoids parsing. No removal can be detected in a command that has none of these words and no path to
 * a script.
 */
const MAY_REMOVE = /\b(rm|rmdir|mv|worktree)\b|[./]/;

/**
 * The real paths of the folders that a script removes or renames, according to its command and the script files that it
 * names.
 */
export function removedFolders(run: ActiveRun, visit: Visit, { script, cwd }: Job): string[] {
  if (!MAY_REMOVE.test(script)) return [];
  const { variables = {}, sources = [] } = useOf(run, visit);
  const all = sources.map(({ text, folder }) => targetsOf(text, variables, folder));
  const folders = [cwd, ...all.flatMap(({ entered }) => entered.map((word) => resolve(cwd, word)))];
  return all
    .flatMap(({ removed }) => removed.flatMap((word) => folders.map((folder) => resolve(folder, word))))
    .filter((path) => statOf(path)?.isDirectory())
    .map(followed);
}
