import type { Recorded } from '../../../core/journal/events.ts';
import { asPlanned } from '../../../core/runs/preflight-events.ts';
import { isUnattended } from '../../../core/runs/run-cause.ts';
import type { DriveOptions } from '../../../runtime/engine/active-run.ts';
import type { PreflightStop, Preparation } from '../../../runtime/feature/preflight.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { ladderMark } from '../ladder/folder.ts';
import type { RungReport } from '../model/events.ts';
import { describeStop } from '../model/question.ts';
import type { ClimbEnd } from '../runner/context.ts';
import { reportOf } from '../runner/context.ts';
import type { OpenLadder } from '../runner/create-context.ts';
import { climberFor, openLadder } from '../runner/create-context.ts';
import { climb } from '../runner/run-upgrades.ts';
import { findStanding, listAttempts } from '../store.ts';
import { isOutdated, mayOwe } from './is-needed.ts';

/** Applies the rungs that a run's workflows owe. */
export function prepareUpgrades(runtime: Runtime, events: Recorded[], options: DriveOptions): Preparation {
  const { project, store } = runtime;
  const created = asPlanned(events);
  const { run } = created;
  const upgrades: RungReport[] = [];
  let isOnOldContract = false;
  let ladder: OpenLadder | undefined;

  return {
    async prepare(definition) {
      const { name } = definition.workflow;
      // What this run had applied before it was interrupted or parked.
      const earlier = (await listAttempts(store.db, name, 100)).filter(
        (attempt) => attempt.trigger === run && (attempt.result === 'applied' || attempt.result === 'verified'),
      );
      upgrades.push(...earlier.reverse().map(reportOf));

      let ending: ClimbEnd = { kind: 'clear' };
      if (mayOwe(runtime, definition, await findStanding(store.db, name), ladderMark(project))) {
        ladder ??= await openLadder(runtime);
        ending = await climb({
          ...climberFor(runtime, ladder, name, options),
          trigger: { run, isScheduled: isUnattended(created) },
          report: (report) => upgrades.push(report),
        });
      }
      isOnOldContract ||= ending.kind === 'on_old';
      const hasChanged = isOutdated(definition, await findStanding(store.db, name), events);
      return { hasChanged, stop: stopFor(ending, upgrades) };
    },
    report: () => (upgrades.length > 0 || isOnOldContract ? { upgrades, isOnOldContract } : undefined),
    async contractOf(workflow) {
      const { contract, claimed } = await findStanding(store.db, workflow);
      return claimed ? contract : undefined;
    },
  };
}

function stopFor(ending: ClimbEnd, upgrades: RungReport[]): PreflightStop | undefined {
  switch (ending.kind) {
    case 'clear':
    case 'on_old':
      return undefined;
    case 'waiting':
      return ending;
    case 'interrupted':
      return { kind: 'interrupted', reason: 'Interrupted during an upgrade.' };
    case 'blocked':
      return { kind: 'blocked', error: whyBlocked(upgrades.at(-1) as RungReport) };
  }
}

/** The same words for each trigger that meets one block. The reason itself is in `upgrades`, and in the decision. */
function whyBlocked(report: RungReport): string {
  const { workflow, from, to, result, reason } = report;
  if (result === 'no_path') return `No upgrade leads "${workflow}" from ${from} to ${to}.`;
  if (to === null) return `The contract of "${workflow}" was removed.`;
  return result === 'deferred' ? `${describeStop(report)} ${reason}` : describeStop(report);
}
