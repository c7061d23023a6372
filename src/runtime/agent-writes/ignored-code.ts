import { join, relative } from 'node:path';
import { StepError } from '../../core/errors.ts';
import type { AgentWrite } from '../../core/runs/agent-write.ts';
import { isInside, statOf } from '../../host/files/files.ts';
import { contains } from '../../host/files/links.ts';
import { existing } from '../../host/sandbox/layout/mounts.ts';
import { treeAt } from '../decisions/git-content.ts';
import type { Runtime } from '../runtime.ts';
import { isInRepository } from './changes.ts';
import { identityOf } from './moved-workflows.ts';

type Ignored = NonNullable<AgentWrite['ignored']>;

/** The files and folders that git ignores under a folder, and that contain any of the changed `code`. */
export async function changedIgnoredCode(runtime: Runtime, folder: string, code: string[]): Promise<Ignored> {
  const isEvidence = existing([runtime.project.runsDir]).some((runs) => isInside(runs, folder));
  if (!statOf(folder)?.isDirectory() || (isEvidence && !isInRepository(folder))) return [];
  const { listIgnored } = await import('../../host/git/index.ts');
  // A folder that git cannot read, such as one outside any repository, cannot be given a git review either.
  const paths = await listIgnored(treeAt(runtime, folder)).catch((error) => {
    if (error instanceof StepError) return [];
    throw error;
  });
  // Tools such as pytest put a `.gitignore` in their cache, which does not make the cache code.
  return paths
    .filter((root) => code.some((path) => contains(root, path) && path !== join(root, '.gitignore')))
    .map((root) => ({ path: relative(folder, root), identity: identityOf(root) }));
}

/** The real paths that a script enters, runs and passes to programs. `own` is its workflow's folder. */
export type UsedPaths = { own: string } & Record<'entered' | 'started' | 'passed', string[]>;

/**
 * Whether a script may run the ignored code at a path in a tree. It may if it names that code, or runs one of the tree's
 * programs or a build tool there. Working in the tree is not enough, so that an approved commit can be pushed.
 * From any other script the code is hidden, so a tool that is not recognised here cannot run it.
 */
export function mayLoadIgnored(code: string, tree: string, used: UsedPaths, runsProject: boolean): boolean {
  const { own, entered, started, passed } = used;
  if ([...entered, ...started, ...passed].some((path) => isInside(code, path))) return true;
  // If the tree contains the workflow's folder, the workflow's own scripts are not the tree's programs.
  const isInTree = (path: string): boolean => isInside(tree, path) && (isInside(own, tree) || !isInside(own, path));
  return (
    started.some((path) => isInTree(path) && statOf(path)?.isFile()) ||
    (runsProject && [...entered, ...passed].some(isInTree))
  );
}
