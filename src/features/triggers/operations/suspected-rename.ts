import { listRuns } from '../../../host/store/records/runs.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { LikelyRename } from './likely-renames.ts';

/** The likely rename behind a workflow that is about to run for the first time, if there is one. */
export async function suspectedRename(runtime: Runtime, workflow: string): Promise<LikelyRename | undefined> {
  if ((await listRuns(runtime.store.db, { workflow, limit: 1 })).length > 0) return undefined;
  const { likelyRenames } = await import('./likely-renames.ts');
  return (await likelyRenames(runtime)).find(({ to }) => to === workflow);
}
