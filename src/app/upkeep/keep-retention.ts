import { ENGINE } from '../../core/journal/actor.ts';
import { count } from '../../core/words.ts';
import type { App } from '../app.ts';
import { type Duty, type Shift, startDuty } from '../worker/duty.ts';
import { makeRoomToPrune, prune } from './prune.ts';

const EVERY_MS = 3_600_000;

/** Prunes by the `retention` setting. Without one, a worker removes nothing. */
export function keepRetention(app: App, shift: Shift): Duty {
  return startDuty('retention', shift, async () => {
    const { retentionMs: olderThanMs } = app.settings();
    if (!olderThanMs) return EVERY_MS;
    makeRoomToPrune(app.project);
    const { pruned } = await prune(app, ENGINE, { olderThanMs, signal: shift.signal });
    if (pruned.length > 0)
      shift.log('info', 'runs.pruned', `Pruned ${count(pruned.length, 'run')}.`, { runs: pruned.length });
    return EVERY_MS;
  });
}
