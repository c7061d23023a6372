import { ENGINE } from '../../core/access/actor.ts';
import { count } from '../../core/text/words.ts';
import { clockJump, readClock } from '../../core/time/clock.ts';
import { startLoop, type WorkerContext, type WorkerLoop } from '../../runtime/feature/worker-loop.ts';
import type { App } from '../app.ts';
import { makeRoomToPrune, prune } from '../upkeep/prune.ts';

const EVERY_MS = 3_600_000;
/** A clock that has jumped ahead makes every run look old. This is how long someone has to correct it. */
const AFTER_JUMP_MS = 24 * EVERY_MS;

/** Prunes by the `retention` setting. Without one, a worker removes only side runs that are kept for a set time. */
export function pruneOldRuns(app: App, worker: WorkerContext): WorkerLoop {
  let { boot } = readClock(app.clock);
  return startLoop('retention', worker, async () => {
    const { retentionMs: olderThanMs } = app.settings();
    const before = boot;
    boot = readClock(app.clock).boot;
    if ((clockJump(before, boot) ?? 0) > AFTER_JUMP_MS) return AFTER_JUMP_MS;
    for (const { name: purpose, keptForMs } of app.features.flatMap(({ sideRuns = [] }) => sideRuns))
      if (keptForMs) await prune(app, ENGINE, { olderThanMs: keptForMs, purpose, signal: worker.signal });
    if (!olderThanMs) return EVERY_MS;
    makeRoomToPrune(app.project);
    const { pruned } = await prune(app, ENGINE, { olderThanMs, signal: worker.signal });
    if (pruned.length > 0)
      worker.log('info', 'runs.pruned', `Pruned ${count(pruned.length, 'run')}.`, { runs: pruned.length });
    return EVERY_MS;
  });
}
