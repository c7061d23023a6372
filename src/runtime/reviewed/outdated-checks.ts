import { contentOf } from '../../core/decisions/decision.ts';
import type { Expression } from '../../core/expression/expression.ts';
import { approvalsBefore } from '../../core/next/consent/approvals.ts';
import { sourcesOf } from '../../core/next/consent/sources.ts';
import { latestVisit, leavesOf, visitNamed } from '../../core/next/lookup.ts';
import { traceReads } from '../../core/next/reads.ts';
import { instanceKey, outputOf, type RunState, type Visit } from '../../core/next/state.ts';
import type { Observed, Place } from '../../core/runs/content-events.ts';
import { reviewingGates, reviewsStep } from '../../core/workflow/data-flow.ts';
import { isTask } from '../../core/workflow/step-kinds.ts';
import type { CheckpointStep } from '../../core/workflow/workflow.ts';
import { MISSING } from '../decisions/content.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { hashOfOutputs } from '../step-inputs/fingerprints.ts';
import { observe, stepsBehindOutcomes, treesWorkedIn } from './observe-checks.ts';
import { isSamePlace, placesReviewed } from './places.ts';

/** A step that an outcome depends on, and that ran on content which has changed since. */
export interface OutdatedCheck {
  visit: Visit;
  /** Completes the sentence "It is out of date, since …". */
  reason: string;
  /** Why the engine does not run it again. Undefined if it may. */
  obstacle: string | undefined;
}

/** The steps that an outcome's condition reads, and that ran on an older version of the content. */
export async function outdatedChecks(run: ActiveRun, check: Expression): Promise<OutdatedCheck[]> {
  const outdated: OutdatedCheck[] = [];
  for (const [visit, isCopy] of checksBehind(run, check)) {
    const source = regeneratedSource(run.state, visit);
    const change = isTask(source) && source.own.corrected ? 'was corrected' : 'ran again';
    if (source) outdated.push({ visit, reason: `"${source.step.id}" ${change}`, obstacle: 'the run went past it' });
    for (const seen of visit.observed?.after ?? []) {
      const found = await compare(run, visit, seen, isCopy);
      if (found) outdated.push(found);
    }
  }
  return outdated;
}

/** Starts each outdated check that is safe to run again. True if there was one. */
export async function startRechecks(run: ActiveRun): Promise<boolean> {
  const { state, ledger } = run;
  for (const { check } of state.workflow.outcomes) {
    for (const { visit, reason, obstacle } of check ? await outdatedChecks(run, check) : []) {
      if (!obstacle && visit.status === 'succeeded')
        ledger.stage({ type: 'step.recheck_started', path: visit.path, reason });
    }
  }
  return state.rechecks.size > 0;
}

/** Whether a visit is about to act on approved content that some check did not see. It reads nothing from the disk. */
export function followsOutdatedCheck(state: RunState, visit: Visit): boolean {
  if (state.rechecks.has(visit)) return false;
  const seen = [...stepsBehindOutcomes(state.workflow)].flatMap(
    (step) => latestVisit(state, visit.scope, step)?.observed?.after ?? [],
  );
  return (
    seen.length > 0 &&
    approvalsBefore(state, visit)
      .flatMap(({ own }) => own.approval?.content ?? [])
      .some((approved) => seen.some((place) => isSamePlace(approved, place) && approved.hash !== place.hash))
  );
}

/**
 * The visits that a condition reads. The value is true for a visit that is read through a variable or a group's status.
 */
function checksBehind({ state, runtime }: ActiveRun, check: Expression): Map<Visit, boolean> {
  const visits = new Map<Visit, boolean>();
  for (const { visit, field, isCopy } of traceReads(state, runtime.evidence, state.main, [check]).reads) {
    if (visit && visit.kind !== 'group') visits.set(visit, isCopy || visits.get(visit) === true);
    if (visit?.kind !== 'group' || field !== 'status') continue;
    for (const leaf of leavesOf(visit)) if (latestVisit(state, leaf.scope, leaf.step) === leaf) visits.set(leaf, true);
  }
  // In a comparison such as `after < before`, the earlier step is a baseline, and is meant to describe the earlier
  // content.
  for (const ids of check.comparedSteps) {
    const compared = ids.flatMap((id) => visitNamed(state, state.main, state.main.list, id) ?? []);
    for (const baseline of compared.sort((a, b) => a.serial - b.serial).slice(0, -1)) visits.delete(baseline);
  }
  return visits;
}

/** Finds a reviewed step before a check whose output has changed since the check read it. */
function regeneratedSource(state: RunState, visit: Visit): Visit | undefined {
  const inputs = (isTask(visit) && outputOf(visit)?.inputs) || [];
  return sourcesOf(state, visit).find((source) => {
    const { step } = source;
    if (step.order > visit.step.order || !reviewingGates(state.workflow).some((gate) => reviewsStep(gate, step)))
      return false;
    const given = inputs.find(({ type, name }) => type === 'step' && name === step.address);
    return given !== undefined && given.hash !== (hashOfOutputs(source) ?? given.hash);
  });
}

async function compare(
  run: ActiveRun,
  visit: Visit,
  seen: Observed,
  isCopy: boolean,
): Promise<OutdatedCheck | undefined> {
  const { state } = run;
  const before = visit.observed?.before.find((place) => isSamePlace(place, seen));
  const hasWritten = before?.hash !== seen.hash || before.writtenAt !== seen.writtenAt;
  // A step that wrote the content is its author, and not a check of it. The exception is a script that leaves files in
  // a git tree, as a test run does.
  if (seen.hash === MISSING || (hasWritten && (seen.type === 'file' || visit.kind !== 'run'))) return undefined;

  const reason = `the ${seen.type === 'git' ? 'git tree' : 'file'} ${seen.path} changed after it`;
  const approved = approvalOf(state, visit, seen) ?? cleanedUpApproval(state, visit, seen);
  const [now] = approved?.isRemoved || isReusedByLaterItem(state, visit, seen) ? [] : await observe(run, [seen]);
  const final = now && now.hash !== MISSING ? now.hash : approved?.hash;
  if (final === undefined || final === seen.hash) {
    const isCopyOfEarlier = isCopy && visit.kind === 'run' && visit.own.outdatedAttempts > 0;
    return isCopyOfEarlier ? { visit, reason, obstacle: COPIED } : undefined;
  }
  const isReviewed = reviewingGates(state.workflow).some((gate) =>
    placesReviewed(run, visit, gate).some((place) => isSamePlace(place, seen)),
  );
  if (!isReviewed && !hasAgentWorkedSince(run, visit, seen)) return undefined;

  const wasAskedAbout = [...state.decisions.values()].some((decision) =>
    contentOf(decision).some((asked) => isSamePlace(asked, seen) && asked.hash === seen.hash),
  );
  // A step that failed before the work was done, such as one that reproduces a bug, is not a check of the result.
  if (visit.status !== 'succeeded' && !wasAskedAbout) return undefined;
  const isBetweenApprovals = wasAskedAbout && now?.hash === approved?.hash;
  return { visit, reason, obstacle: whyNotAgain(visit, { hasWritten, isCopy, isBetweenApprovals }) };
}

const COPIED = 'the outcome reads it through a variable or a group';

/**
 * Why a check may not be run again, if it may not. Running it must neither repeat an effect outside the run nor undo
 * the approved change.
 */
function whyNotAgain(
  visit: Visit,
  { hasWritten, isCopy, isBetweenApprovals }: Record<'hasWritten' | 'isCopy' | 'isBetweenApprovals', boolean>,
): string | undefined {
  if (visit.kind !== 'run') return 'it is not a script';
  if (visit.step.once) return 'it may run only once';
  if (Object.keys(visit.step.secrets).length > 0) return 'it uses a secret';
  if (visit.status !== 'succeeded') return 'it did not succeed';
  if (hasWritten) return 'it changes the tree itself';
  if (isCopy) return COPIED;
  return isBetweenApprovals ? undefined : "the run's own steps changed the content";
}

type Approved = { hash: string; isRemoved: boolean };

function approvalOf(state: RunState, visit: Visit, place: Place): Approved | undefined {
  return latestApproval(state, [...state.gates.around(visit, (gate) => gate.order > visit.step.order)], place);
}

/**
 * The approval before a step such as a push, if the step saw exactly the approved content and the run has since removed
 * it.
 */
function cleanedUpApproval(state: RunState, visit: Visit, seen: Observed): Approved | undefined {
  const approved = latestApproval(state, [...state.gates.around(visit, (gate) => gate.order < visit.step.order)], seen);
  return approved?.isRemoved && approved.hash === seen.hash ? approved : undefined;
}

function latestApproval(state: RunState, gates: Visit<CheckpointStep>[], place: Place): Approved | undefined {
  for (const { own } of gates.sort((a, b) => b.serial - a.serial)) {
    const { id = '', content = [] } = own.approval ?? {};
    const index = content.findIndex((approved) => isSamePlace(approved, place));
    const hash = content[index]?.hash;
    if (hash) return { hash, isRemoved: state.removed.get(id)?.has(index) === true };
  }
  return undefined;
}

function isReusedByLaterItem({ latest }: RunState, visit: Visit, place: Place): boolean {
  const last = latest.get(instanceKey(visit.step, []));
  return last !== visit && last?.observed?.before.some((other) => isSamePlace(other, place)) === true;
}

function hasAgentWorkedSince(run: ActiveRun, visit: Visit, place: Place): boolean {
  return [...run.state.visits.values()].some(
    (later) =>
      later.serial > visit.serial &&
      later.status !== 'skipped' &&
      treesWorkedIn(run, later, later.step).some((tree) => isSamePlace(tree, place)),
  );
}
