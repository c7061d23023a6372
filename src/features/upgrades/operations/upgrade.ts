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
import { declaredContract } from '../contract/workflow-file.ts';
import type { RungAttempt, RungReport } from '../model/events.ts';
import type { UpgradeContext, UpgradeEnd } from '../runner/context.ts';
import { createContext, openLadder } from '../runner/create-context.ts';
import { dryRunUpgrades } from '../runner/dry-run.ts';
import { pendingRungs, resumeUpgrades, runUpgrades } from '../runner/run-upgrades.ts';
import { findAttempt } from '../store.ts';
import { detailsOf, rungView, type UpgradeResultView } from '../views.ts';
import { chosenWorkflows } from './list-upgrades.ts';

export interface UpgradeRequest extends Pick<DriveOptions, 'signal' | 'onEvent'> {
  /**
   * If this is not given, every workflow is upgraded and drafts are skipped, since they are for trying on one workflow.
   */
  workflow?: string | undefined;
  dryRun?: boolean | undefined;
  /** Retry a rung even if it was declined, or a person answered to leave it. Only a person may ask for this. */
  retry?: boolean | undefined;
  /** Called with each workflow's result as it finishes. */
  onDone?(view: UpgradeResultView): void;
}

/**
 * Applies workflows' pending rungs now, with the same code as before a run. A blocked workflow does not stop the
 * others.
 */
export async function upgrade(runtime: Runtime, request: UpgradeRequest, by: Actor): Promise<UpgradeResultView[]> {
  const names = authoriseUpgrade(runtime, request, by);
  const withDrafts = request.workflow !== undefined;
  return withFeatures(runtime, request.signal, () => upgradeEach(runtime, names, { ...request, withDrafts }));
}

/** Checks that the caller may make the request, and returns the names of the workflows to upgrade. */
export function authoriseUpgrade(runtime: Runtime, { workflow, retry }: UpgradeRequest, by: Actor): string[] {
  refuseStep(by, 'upgrade a workflow');
  if (retry) requirePerson(by, runtime.settings().personChannels, 'have a stopped rung tried again');
  return chosenWorkflows(runtime.project, workflow);
}

/**
 * Resumes a parked attempt that the `upgrade` command started. An attempt that a run started is resumed by that run.
 */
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
  const context = { ...createContext(runtime, open, workflow, { signal }), withDrafts, trigger: null };
  const outcome = await requestOutcome(
    runtime,
    await upgradeOne(runtime, context, (each) => resumeUpgrades(each, attempt)),
  );
  // This attempt was already allowed, so `retry` is set to keep an older block from refusing its continuation.
  const request = { workflow, task: { kind: 'upgrade', retry: true, withDrafts }, by: ENGINE } as const;
  if (outcome.kind === 'later') await accept(runtime, request);
  if (outcome.kind === 'failed') await reportFailedTask(runtime, request, outcome.reason);
}

/** Turns an upgrade's result into the outcome of a request that is carried out in the background. */
export async function requestOutcome(
  runtime: Runtime,
  { status, error, upgrades }: UpgradeResultView,
): Promise<Outcome> {
  if (status === 'interrupted') return { kind: 'later' };
  if (status === 'error') return { kind: 'failed', reason: `${error}` };
  const stop = status === 'blocked' ? upgrades.at(-1) : undefined;
  // The request is complete: a block has opened its own decision, and a worker resumes a parked attempt.
  if (!stop || stop.decision) return { kind: 'done' };
  // An attempt has no recorded result only if the workflow's folder was busy, and then it is tried again later.
  const isJudged = await findAttempt(runtime.store.db, stop.attempt ?? '');
  return isJudged ? { kind: 'failed', reason: `${stop.reason}` } : { kind: 'later' };
}

/** Upgrades each workflow in turn. The request must already have been authorised. */
export async function upgradeEach(
  runtime: Runtime,
  names: string[],
  request: UpgradeRequest & { withDrafts: boolean },
): Promise<UpgradeResultView[]> {
  const { workflow, withDrafts, dryRun = false, retry = false, signal } = request;
  const ladder = await openLadder(runtime);
  const views: UpgradeResultView[] = [];
  for (const name of names) {
    if (signal?.aborted) break;
    const choices = { trigger: null, withDrafts, forceRetry: retry, isDryRun: dryRun };
    const view = await upgradeOne(runtime, { ...createContext(runtime, ladder, name, request), ...choices }).catch(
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
  given: Omit<UpgradeContext, 'report'>,
  go = given.isDryRun ? dryRunUpgrades : runUpgrades,
): Promise<UpgradeResultView> {
  const { workflow, ladder, isDryRun } = given;
  const view = unchanged(workflow, isDryRun);
  const reported: [RungReport, RungAttempt | undefined][] = [];
  const context: UpgradeContext = { ...given, report: (report, attempt) => reported.push([report, attempt]) };
  const ending: UpgradeEnd = ladder.current === null ? { kind: 'clear' } : await go(context);

  for (const [report, unrecorded] of reported) {
    const attempt = unrecorded ?? (await findAttempt(runtime.store.db, report.attempt ?? ''));
    view.upgrades.push({ ...report, ...detailsOf(attempt), ...diffView(runtime, attempt?.diff ?? null) });
  }
  const done = view.upgrades.filter(({ result }) => result === 'applied' || result === 'verified');
  const contract = (isDryRun && done.at(-1)?.to) || declaredContract(context);
  const isOnLadder = contract !== null && ladder.current !== null;
  const reached = done.some(({ result }) => result === 'applied') ? 'upgraded' : isOnLadder ? 'current' : 'off_ladder';
  return {
    ...view,
    contract,
    status: ending.kind === 'clear' || ending.kind === 'on_old' ? reached : ending.kind,
    owed: pendingRungs({ ladder, withDrafts: true }, contract).map(rungView),
  };
}

function unchanged(workflow: string, dryRun: boolean): UpgradeResultView {
  return { workflow, contract: null, status: 'current', error: null, dry_run: dryRun, upgrades: [], owed: [] };
}
