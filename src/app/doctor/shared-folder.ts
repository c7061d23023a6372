import { CountersignError } from '../../core/errors.ts';
import { count } from '../../core/text/words.ts';
import { statOf } from '../../host/files/files.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import type { App } from '../app.ts';

/**
 * Whether this machine sees the same project folder as the others on its Postgres store. A copy will not do: it has
 * neither the files that living owners have just left, nor the evidence of the latest run.
 */
export async function sharedFolder({
  project,
  store,
  evidence,
}: App): Promise<{ others: number; fault?: CountersignError }> {
  const { server } = store.backend;
  if (!server) return { others: 0 };
  const { alive, unseen } = await server.otherOwners();
  // A child's folder is made after it is recorded, and a kill may come between. A top-level run's is made before.
  const latest = (await listRuns(store.db, { limit: 1 }))[0]?.root;
  const cause =
    unseen > 0
      ? `${count(unseen, 'other owner')} of runs on this database left no trace in it`
      : latest && !statOf(evidence.path(latest)) && `it has no evidence of the latest run, ${latest}`;
  if (!cause) return { others: alive };
  const fault = new CountersignError(
    'host',
    `${project.root} is not the folder that this store's runs use: ${cause}.`,
    {
      code: 'folder_not_shared',
      hint: 'Mount one project folder, with its .countersign/, on every machine. Give each project a database of its own.',
    },
  );
  return { others: alive, fault };
}
