import type { App } from '../../app/app.ts';
import { CountersignError, messageOf } from '../../core/errors.ts';
import type { Event, Recorded } from '../../core/journal/events.ts';
import { runStream } from '../../core/journal/streams.ts';
import type { Masker } from '../../core/masking/mask.ts';
import { resolveInputs } from '../../core/workflow/inputs.ts';
import type { Problem } from '../../core/yaml/problem.ts';
import { undoRepair } from '../../features/pulse/operations/repair.ts';
import { settleRepairs } from '../../features/pulse/repair/apply.ts';
import { isInProject, ladderMark } from '../../features/upgrades/ladder-files.ts';
import { asPlanned, type Preflighted, type RungReport } from '../../features/upgrades/model/events.ts';
import { describeStop } from '../../features/upgrades/model/question.ts';
import { climb } from '../../features/upgrades/runner/climb.ts';
import { type ClimbEnd, reportOf } from '../../features/upgrades/runner/climber.ts';
import { climberFor, type OpenLadder, openLadder } from '../../features/upgrades/runner/open.ts';
import { isOutdated, mayOwe, owedRollBacks } from '../../features/upgrades/runner/preflight-check.ts';
import { findStanding, listAttempts } from '../../features/upgrades/store.ts';
import { maskForJournal, unmask } from '../../host/evidence/masked-events.ts';
import { newId } from '../../host/ids.ts';
import { refuseProblems } from '../../host/project/definitions.ts';
import { type SavedDefinition, type Snapshot, saveSnapshot, takeSnapshot } from '../../host/project/snapshot.ts';
import { validate } from '../../host/project/validate.ts';
import { withoutRunLock } from '../../host/staging/folder-lock.ts';
import { runSecrets } from '../attempt/run-secrets.ts';
import type { DriveOptions, DriveResult } from '../engine/active-run.ts';
import { recordBeforeBeginning, watchForCancel } from './before-beginning.ts';

/** A run that may begin: its events, and the definitions that it will keep. */
export interface Cleared {
  events: Recorded[];
  snapshot: Snapshot;
}

interface Progress extends Cleared {
  upgrades: RungReport[];
  isOnOldContract: boolean;
  /** Set once the definitions have been read again. */
  problems?: Problem[];
}

/**
 * Applies the approved repairs and the upgrades of a run's workflow, and of every one that it would start. The run then
 * has their new YAML, or does not begin.
 */
export async function preflight(app: App, given: Cleared, options: DriveOptions): Promise<Cleared | DriveResult> {
  const { run, workflow } = asPlanned(given.events);
  const progress: Progress = { ...given, upgrades: [], isOnOldContract: false };
  const watch = watchForCancel(app, run, given.events, options.signal);
  const end = async (result: DriveResult, ...events: Event[]): Promise<DriveResult> =>
    (await recordBeforeBeginning(app, run, events)) ?? result;
  const outcome = (plan: Preflighted['plan']): Preflighted => {
    return { type: 'run.preflighted', upgrades: progress.upgrades, isOnOldContract: progress.isOnOldContract, plan };
  };

  try {
    const ending = await withoutRunLock(app, workflow, run, () =>
      climbAll(app, progress, { ...options, signal: watch.signal }),
    ).finally(watch.stop);
    if (ending.kind === 'interrupted')
      return await end('interrupted', { type: 'run.interrupted', reason: 'Interrupted during an upgrade.' });
    if (ending.kind === 'waiting') return await end('waiting', { type: 'run.waiting', until: ending.until });
    const contract = await contractOf(app, progress);
    if (ending.kind === 'blocked') {
      const error = whyBlocked(progress.upgrades.at(-1) as RungReport);
      return await end('ended', outcome({ contract }), { type: 'run.finished', status: 'blocked', error });
    }
    const plan = progress.problems && { contract, ...(await replan(app, progress)) };
    const masker = (): Masker => runSecrets(app, progress.snapshot).masker;
    const planned = await maskForJournal(app.evidence, run, outcome(plan ?? {}), masker);
    const ended = await recordBeforeBeginning(app, run, plan || progress.upgrades.length > 0 ? [planned] : []);
    return ended ?? { events: await app.store.events(runStream(run)), snapshot: progress.snapshot };
  } catch (error) {
    const isFinal = error instanceof CountersignError && ['definition', 'usage'].includes(error.kind);
    await (isFinal
      ? end('ended', outcome({}), { type: 'run.finished', status: 'failed', error: explain(error) })
      : end('interrupted', { type: 'run.interrupted', reason: messageOf(error) }).catch(() => {}));
    throw error;
  }
}

async function climbAll(app: App, progress: Progress, options: DriveOptions): Promise<ClimbEnd> {
  const { project, store } = app;
  const { run, workflow, trigger } = asPlanned(progress.events);
  const { file } = progress.snapshot.get(workflow) as SavedDefinition;
  const climbed = new Set<string>();
  let ladder: OpenLadder | undefined;
  for (;;) {
    // An upgrade can give a workflow other children, so the next one is looked for afresh.
    const kept = [...progress.snapshot.values()].find((each) => !climbed.has(each.workflow.name));
    if (!kept) return { kind: 'clear' };
    const { name } = kept.workflow;
    climbed.add(name);
    if (!isInProject(project, kept)) continue;

    // What this run had climbed before it was interrupted or parked.
    const earlier = (await listAttempts(store.db, name, 100)).filter((attempt) => attempt.trigger === run);
    progress.upgrades.push(
      ...earlier
        .filter(({ result }) => result === 'applied' || result === 'verified')
        .reverse()
        .map(reportOf),
    );
    const isRolledBack = await doOwedRollBacks(app, name, options.signal);
    const isRepaired = await settleRepairs(app, name, options.signal);
    let ending: ClimbEnd = { kind: 'clear' };
    if (mayOwe(app, kept, await findStanding(store.db, name), ladderMark(project))) {
      ladder ??= await openLadder(app);
      ending = await climb({
        ...climberFor(app, ladder, name, options),
        trigger: { run, isScheduled: trigger === 'schedule' },
        report: (report) => progress.upgrades.push(report),
      });
    }
    if (isRolledBack || isRepaired || isOutdated(kept, await findStanding(store.db, name), progress.events)) {
      const { loader, problems } = await validate(project, project.root, project.expand(file));
      progress.problems = problems;
      if (loader.definitions.has(workflow))
        progress.snapshot = await takeSnapshot(project, loader.definitions.values());
    }
    if (ending.kind === 'on_old') progress.isOnOldContract = true;
    else if (ending.kind !== 'clear') return ending;
  }
}

/** True if the folder may have changed. A roll-back that is refused stays pending, and a worker tells of it. */
async function doOwedRollBacks(app: App, workflow: string, signal: AbortSignal | undefined): Promise<boolean> {
  const owed = await owedRollBacks(app, workflow);
  for (const { repair, by } of owed)
    await undoRepair(app, repair, by, signal).catch((error) => {
      if (!(error instanceof CountersignError) || error.kind !== 'refused') throw error;
    });
  return owed.length > 0;
}

/** The contract that the run's workflow is on. Its file may claim a higher one that was not believed. */
async function contractOf({ store }: App, { events, snapshot }: Progress): Promise<string | null> {
  const { workflow } = asPlanned(events);
  const { contract, claimed } = await findStanding(store.db, workflow);
  return claimed ? contract : (snapshot.get(workflow)?.workflow.contract ?? null);
}

async function replan(app: App, { events, snapshot, problems = [] }: Progress): Promise<Preflighted['plan']> {
  refuseProblems(problems);
  const created = asPlanned(events.map((event) => unmask(app.evidence, event)));
  const { workflow } = snapshot.get(created.workflow) as SavedDefinition;
  const given = Object.entries(created.inputs).filter(([name]) => created.given?.includes(name) ?? true);
  return {
    inputs: resolveInputs(workflow, Object.fromEntries(given)),
    outcomes: workflow.outcomes.map(({ text }) => text),
    definition: await saveSnapshot(app.evidence, `${created.run}/${newId('definition')}.json`, snapshot),
  };
}

/** The same words for each trigger that meets one block. The reason itself is in `upgrades`, and in the decision. */
function whyBlocked(report: RungReport): string {
  const { workflow, from, to, result, reason } = report;
  if (result === 'no_path') return `No upgrade leads "${workflow}" from ${from} to ${to}.`;
  if (to === null) return `The contract of "${workflow}" was removed.`;
  return result === 'deferred' ? `${describeStop(report)} ${reason}` : describeStop(report);
}

function explain({ message, problems }: CountersignError): string {
  const first = problems.find(({ severity }) => severity === 'error');
  return first ? `${first.file}:${first.line}: ${first.message.split('\n')[0]}` : message;
}
