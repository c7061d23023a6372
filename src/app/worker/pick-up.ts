import { listRuns } from '../../host/store/runs.ts';
import type { App } from '../app.ts';
import { type Duty, POLL_MS, type Shift, startDuty } from './duty.ts';
import type { Runner } from './runner.ts';

/** Finds the runs that may need driving by looking in the store: those whose owner died, then the queue, oldest first. */
export function pickUpRuns(app: App, runner: Runner, shift: Shift): Duty {
  return startDuty('pick_up', shift, async () => {
    if (!runner.hasRoom) return POLL_MS;
    const found = (await listRuns(app.store.db, { status: ['running', 'queued'] }))
      .filter(({ parent, purpose }) => parent === null && purpose === 'workflow')
      .reverse()
      .sort((a, b) => Number(b.status === 'running') - Number(a.status === 'running'));
    for (const run of found) {
      if (!runner.hasRoom) break;
      if (await runner.isUnattended(run)) void runner.offer(run.id);
    }
    return POLL_MS;
  });
}
