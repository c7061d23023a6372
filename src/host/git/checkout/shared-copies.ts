import { dirname, join } from 'node:path';
import { CHECKOUTS_FOLDER } from '../../../core/checkout/folder.ts';
import { entriesOf } from '../../files/entries.ts';
import { removeTree, statOf } from '../../files/files.ts';
import type { Project } from '../../project/project.ts';
import { sharedObjectsOf } from './layout.ts';

/**
 * Removes the shared copies that no run uses any more. A checkout names its copy in its run's evidence before it
 * fetches, so a copy stays for as long as a run that it gave a base to.
 */
export async function removeUnusedCopies({ repositoriesDir, runsDir }: Project): Promise<void> {
  const foldersIn = (parent: string): string[] => entriesOf(parent).map(({ name }) => join(parent, name));
  const copies = foldersIn(repositoriesDir).map((path) => ({ path, usedAt: statOf(path)?.ctimeMs }));
  if (copies.length === 0) return;
  const checkouts = foldersIn(runsDir).flatMap((run) =>
    entriesOf(join(run, 'decisions', CHECKOUTS_FOLDER)).map(({ name }) => join(run, CHECKOUTS_FOLDER, name)),
  );
  const used = new Set(checkouts.map((checkout) => dirname(sharedObjectsOf(checkout) ?? '')));
  // A checkout that has started since the search has touched its copy.
  for (const { path, usedAt } of copies)
    if (!used.has(path) && statOf(path)?.ctimeMs === usedAt) await removeTree(path);
}
