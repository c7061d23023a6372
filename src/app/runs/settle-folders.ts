import { statOf } from '../../host/files/files.ts';
import type { Project } from '../../host/project/project.ts';
import { settleFolder } from '../../host/staging/folder-lock.ts';
import { promotedWorkflows } from '../../host/store/records/promotions.ts';
import { openApp } from '../app.ts';

/**
 * Ends every promotion that is under way or was cut off, since a folder that is half new can look broken. False if the
 * project has never staged a change, and so has none.
 */
export async function settleFolders(project: Project): Promise<boolean> {
  if (!statOf(project.stagingDir)) return false;
  const app = await openApp(project);
  try {
    for (const workflow of await promotedWorkflows(app.store.db)) await settleFolder(app, workflow);
  } finally {
    await app.close();
  }
  return true;
}
