import { type Actor, ENGINE } from '../../../core/access/actor.ts';
import { refuseStep, requirePerson } from '../../../core/access/permissions.ts';
import { CountersignError } from '../../../core/errors.ts';
import type { Outcome } from '../../../core/journal/accepted-request.ts';
import type { DriveOptions } from '../../../runtime/engine/active-run.ts';
import { withFeatures } from '../../../runtime/feature/feature.ts';
import { diffView } from '../../../runtime/purposes/diff-view.ts';
import { accept, reportFailedTask } from '../../../runtime/requests/accept.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { readSubject } from '../attempt/attempt.ts';
import { claimedContract } from '../contract/workflow-file.ts';
import type { RungAttempt, RungReport } from '../model/events.ts';
import type { ClimbEnd, Climber } from '../runner/context.ts';
import { climberFor, openLadder } from '../runner/create-context.ts';
import { climbInCopy } from '../runner/dry-run.ts';
import { climb, owedRungs, resumeClimb } from '../runner/run-upgrades.ts';
import { findAttempt } from '../store.ts';
import { type ClimbView, detailsOf, rungView } from '../views.ts';
import { chosenWorkflows } from './list-upgrades.ts';

export interface UpgradeRequest extends Pick<DriveOptions, 'signal' | 'onEvent'> {
  /** Without one, every workflow. Drafts are then left out: they are for trying on one workflow first. */
  workflow?: string | undefined;
  dryRun?: boolean | undefined;
  /** Try a rung again although it was declined, or an answer says to leave it. Only a person may. */
  retry?: boolean | undefined;
  /** Told of each workflow as it ends. */
  onDone?(view: ClimbView): void;
}

/** Applies what workflows owe now, by the code that a trigger would. One that is stuck holds up no other. */
export async function upgrade(runtime: Runtime, request: UpgradeRequest, by: Actor): Promise<ClimbView[]> {
  const names = mayUpgrade(runtime, request, by);
  const withDrafts = request.workflow !== undefined;
  return withFeatures(runtime, request.signal, () => upgradeEach(runtime, names, { ...request, withDrafts }));
}

/** Gives the workflows that a request is about, or refuses it. */
export function mayUpgrade(runtime: Runtime, { workflow, retry }: UpgradeRequest, by: Actor): string[] {
  refuseStep(by, 'upgrade a workflow');
  if (retry) requirePerson(by, runtime.settings().personChannels, 'have a stopped rung tried again');
  return chosenWorkflows(runtime.project, workflow);
}

/** Goes on with an `upgrade` whose agent was parked. A trigger that began an attempt comes back for it itself. */
export async function resumeUpgrade(
  runtime: Runtime,
  workflow: string,
  attempt: string,
  signal: AbortSignal,
): Promise<void> {
  const subject = await readSubject(runtime, attempt);
  if (!subject?.attempt.isByCommand || !runtime.project.workflowFile(workflow)) return;
  const open = await openLadder(runtime);
  const withDrafts = open.ladder.rungs.some(({ hash, draft }) => draft && hash === subject.hash);
  const climber = { ...climberFor(runtime, open, workflow, { signal }), withDrafts, trigger: null };
  const outcome = await outcomeOfClimb(
    runtime,
    await upgradeOne(runtime, climber, (each) => resumeClimb(each, attempt)),
  );
  // The rung was worth this attempt, so a block from before it must not stop the next.
  const request = { workflow, task: { kind: 'upgrade', retry: true, withDrafts }, by: ENGINE } as const;
  if (outcome.kind === 'later') await accept(runtime, request);
  if (outcome.kind === 'failed') await reportFailedTask(runtime, request, outcome.reason);
}

/** What a climb means for someone who asked for it and has stopped waiting. */
export async function outcomeOfClimb(runtime: Runtime, { status, error, upgrades }: ClimbView): Promise<Outcome> {
  if (status === 'interrupted') return { kind: 'later' };
  if (status === 'error') return { kind: 'failed', reason: `${error}` };
  const stop = status === 'blocked' ? upgrades.at(-1) : undefined;
  // A block has a decision of its own, and a worker goes on with an attempt that is parked.
  if (!stop || stop.decision) return { kind: 'done' };
  // Only a busy folder leaves an attempt unjudged.
  const isJudged = await findAttempt(runtime.store.db, stop.attempt ?? '');
  return isJudged ? { kind: 'failed', reason: `${stop.reason}` } : { kind: 'later' };
}

/** `upgrade`, for a request that has been allowed. */
export async function upgradeEach(
  runtime: Runtime,
  names: string[],
  request: UpgradeRequest & { withDrafts: boolean },
): Promise<ClimbView[]> {
  const { workflow, withDrafts, dryRun = false, retry = false, signal } = request;
  const ladder = await openLadder(runtime);
  const views: ClimbView[] = [];
  for (const name of names) {
    if (signal?.aborted) break;
    const choices = { trigger: null, withDrafts, again: retry, isDryRun: dryRun };
    const view = await upgradeOne(runtime, { ...climberFor(runtime, ladder, name, request), ...choices }).catch(
      (error) => {
        if (workflow !== undefined || !(error instanceof CountersignError) || error.kind !== 'definition') throw error;
        return { ...unchanged(name, dryRun), status: 'error' as const, error: error.message };
      },
    );
    views.push(view);
    request.onDone?.(view);
  }
  return views;
}

async function upgradeOne(
  runtime: Runtime,
  given: Omit<Climber, 'report'>,
  go = given.isDryRun ? climbInCopy : climb,
): Promise<ClimbView> {
  const { workflow, ladder, isDryRun } = given;
  const view = unchanged(workflow, isDryRun);
  const reported: [RungReport, RungAttempt | undefined][] = [];
  const climber: Climber = { ...given, report: (report, attempt) => reported.push([report, attempt]) };
  const ending: ClimbEnd = ladder.current === null ? { kind: 'clear' } : await go(climber);

  for (const [report, unrecorded] of reported) {
    const attempt = unrecorded ?? (await findAttempt(runtime.store.db, report.attempt ?? ''));
    view.upgrades.push({ ...report, ...detailsOf(attempt), ...diffView(runtime, attempt?.diff ?? null) });
  }
  const done = view.upgrades.filter(({ result }) => result === 'applied' || result === 'verified');
  const contract = (isDryRun && done.at(-1)?.to) || claimedContract(climber);
  const isOnLadder = contract !== null && ladder.current !== null;
  const reached = done.some(({ result }) => result === 'applied') ? 'upgraded' : isOnLadder ? 'current' : 'off_ladder';
  return {
    ...view,
    contract,
    status: ending.kind === 'clear' || ending.kind === 'on_old' ? reached : ending.kind,
    owed: owedRungs({ ladder, withDrafts: true }, contract).map(rungView),
  };
}

function unchanged(workflow: string, dryRun: boolean): ClimbView {
  return { workflow, contract: null, status: 'current', error: null, dry_run: dryRun, upgrades: [], owed: [] };
}
