import type { App } from '../../app/app.ts';
import { messageOf } from '../../core/errors.ts';
import type { Recorded } from '../../core/journal/events.ts';
import { asPlanned, definitionOf } from '../../features/upgrades/model/events.ts';
import { needsPreflight } from '../../features/upgrades/runner/preflight-check.ts';
import { openSnapshot } from '../../host/project/snapshot.ts';
import { FolderBusy, settleFolder } from '../../host/staging/folder-lock.ts';
import type { DriveResult } from '../engine/active-run.ts';
import type { Admission } from '../runtime.ts';
import { recordBeforeBeginning } from './before-beginning.ts';
import type { Cleared } from './preflight.ts';

/**
 * What stands between claiming a workflow's run and driving it, whoever set it off: the upgrades that it owes, if it
 * has not begun, and a folder that no promotion has left half new.
 */
export async function admit(app: App, { events, options, drive }: Admission): Promise<DriveResult> {
  const { run, workflow, ancestors } = asPlanned(events);
  const given = events.some(({ type }) => type === 'run.preflighted') ? undefined : options.snapshot;
  let cleared: Cleared;
  try {
    cleared = { events, snapshot: given ?? openSnapshot(app.evidence, definitionOf(events)) };
  } catch (error) {
    // With no definition it can take no step. It must still be possible to cancel it, or it would stay active for good.
    const result = await recordBeforeBeginning(app, run, [{ type: 'run.interrupted', reason: messageOf(error) }]);
    if (result) return result;
    throw error;
  }

  if (ancestors.length === 0 && !events.some(hasBegun) && (await needsPreflight(app, events, cleared.snapshot))) {
    const outcome = await (await import('./preflight.ts')).preflight(app, cleared, options);
    if (typeof outcome === 'string') return outcome;
    cleared = outcome;
  }
  await settleFolder(app, workflow, { signal: options.signal }).catch((error) => {
    // The signal has aborted, so the engine will start nothing, and only record that the run was interrupted.
    if (!(error instanceof FolderBusy)) throw error;
  });
  return drive(cleared.events, cleared.snapshot);
}

function hasBegun({ type }: Recorded): boolean {
  return type === 'run.began' || type === 'run.concluded';
}
