import type { Recorded } from '../../../core/journal/events.ts';
import { asPlanned } from '../../../core/runs/preflight-events.ts';
import { isUnattended } from '../../../core/runs/run-cause.ts';
import type { DriveOptions } from '../../../runtime/engine/active-run.ts';
import type { PreflightStop, Preparation } from '../../../runtime/feature/preflight.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { ladderVersion } from '../ladder/folder.ts';
import type { RungReport } from '../model/events.ts';
import { describeStop } from '../model/question.ts';
import type { UpgradeEnd } from '../runner/context.ts';
import { reportOf } from '../runner/context.ts';
import type { OpenLadder } from '../runner/create-context.ts';
import { createContext, openLadder } from '../runner/create-context.ts';
import { runUpgrades } from '../runner/run-upgrades.ts';
import { findUpgradeState, listAttempts } from '../store.ts';
import { isOutdated, mayNeedUpgrade } from './is-needed.ts';

/** Applies the pending rungs of a run's workflows, before the run begins. */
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
      // Report the rungs that this run applied before it was interrupted or parked too.
      const earlier = (await listAttempts(store.db, name, 100)).filter(
        (attempt) => attempt.trigger === run && (attempt.result === 'applied' || attempt.result === 'verified'),
      );
      upgrades.push(...earlier.reverse().map(reportOf));

      let ending: UpgradeEnd = { kind: 'clear' };
      if (mayNeedUpgrade(runtime, definition, await findUpgradeState(store.db, name), ladderVersion(project))) {
        ladder ??= await openLadder(runtime);
        ending = await runUpgrades({
          ...createContext(runtime, ladder, name, options),
          trigger: { run, isScheduled: isUnattended(created) },
          report: (report) => upgrades.push(report),
        });
      }
      isOnOldContract ||= ending.kind === 'on_old';
      const hasChanged = isOutdated(definition, await findUpgradeState(store.db, name), events);
      return { hasChanged, stop: stopFor(ending, upgrades) };
    },
    report: () => (upgrades.length > 0 || isOnOldContract ? { upgrades, isOnOldContract } : undefined),
    async contractOf(workflow) {
      const { contract, claimed } = await findUpgradeState(store.db, workflow);
      return claimed ? contract : undefined;
    },
  };
}

function stopFor(ending: UpgradeEnd, upgrades: RungReport[]): PreflightStop | undefined {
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

/**
 * The run's error, which is the same for every run that one block stops. The details are in `upgrades` and the
 * decision.
 */
function whyBlocked(report: RungReport): string {
  const { workflow, from, to, result, reason } = report;
  if (result === 'no_path') return `No upgrade leads "${workflow}" from ${from} to ${to}.`;
  if (to === null) return `The contract of "${workflow}" was removed.`;
  return result === 'deferred' ? `${describeStop(report)} ${reason}` : describeStop(report);
}
