import { ENGINE } from '../../core/access/actor.ts';
import { PROJECT_STREAM, runStream } from '../../core/journal/streams.ts';
import { UNENDED } from '../../core/runs/run-events.ts';
import { streamHashes } from '../../host/store/journal/heads.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import { newEvent } from '../../runtime/runtime.ts';
import type { App } from '../app.ts';
import type { ReplacedStore } from './replaced-store.ts';

/**
 * Records which restored runs may have gone on after the backup, so that their `once` steps ask before they start. That
 * is every run that can be resumed or retried, unless the replaced store shows that it had not moved.
 */
export async function recordRestore(app: App, replaced: ReplacedStore): Promise<void> {
  const putBackBefore = new Set(replaced.events.flatMap((it) => (it.type === 'project.restored' ? it.runs : [])));
  await app.store.write(async (tx) => {
    const hashes = await streamHashes(tx.db);
    const hasMoved = (run: string): boolean => hashes.get(runStream(run)) !== replaced.hashes.get(runStream(run));
    const runs = await listRuns(tx.db, { status: [...UNENDED, 'failed', 'stopped', 'cancelled', 'blocked'] });
    const roots = runs.filter(({ id, root }) => hasMoved(id) || putBackBefore.has(root)).map(({ root }) => root);
    await tx.append(PROJECT_STREAM, [newEvent(app, ENGINE, { type: 'project.restored', runs: [...new Set(roots)] })]);
  });
}
