import { join, relative, resolve } from 'node:path';
import { CHECKOUTS_FOLDER } from '../../core/checkout/folder.ts';
import { type Rename, renamedIn } from '../../core/journal/rename.ts';
import { entriesOf } from '../../host/files/entries.ts';
import { followed } from '../../host/files/links.ts';
import { parseConfig } from '../../host/git/access/config.ts';
import { readSettingsFile } from '../../host/git/access/find.ts';
import { git } from '../../host/git/command.ts';
import type { App } from '../app.ts';

/** Points each of a run's checkouts at its remote again, if that is a repository in one of the folders that have moved. */
export async function renameRemotes({ project, evidence }: App, run: string, rename: Rename): Promise<void> {
  const [root, checkouts] = [followed(project.root), followed(evidence.path(run, CHECKOUTS_FOLDER))];
  for (const { name } of entriesOf(checkouts).filter((entry) => entry.isDirectory())) {
    const tree = join(checkouts, name);
    const file = join(tree, '.git', 'config');
    // A step can write in its tree, so a link there must not lead this to another repository's settings.
    if (followed(file) !== file) continue;
    const settings = await parseConfig(readSettingsFile(file, 'latin1'));
    const url = settings?.find(([key]) => key === 'remote.origin.url')?.[1];
    if (!url?.startsWith('../')) continue;
    const before = relative(root, resolve(tree, url));
    const after = renamedIn(before, rename);
    if (after !== before)
      await git(root, ['config', '--file', file, 'remote.origin.url', relative(tree, join(root, after))]);
  }
}
