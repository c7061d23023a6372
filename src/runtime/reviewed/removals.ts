import { readdirSync } from 'node:fs';
import type { Content, Subject } from '../../core/decisions/decision.ts';
import { approvalsBefore } from '../../core/next/consent/approvals.ts';
import { outputOf, type Visit } from '../../core/next/state.ts';
import { isTask } from '../../core/workflow/step-kinds.ts';
import type { CheckpointStep } from '../../core/workflow/workflow.ts';
import { statOf } from '../../host/files/files.ts';
import { hashAtBase } from '../decisions/git-content.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { isSamePlace, refersToSubject } from './places.ts';
import { lazyUse, type Use } from './use.ts';

type Gate = Visit<CheckpointStep>;

/**
 * What is about to happen when approvals are checked: a step (given by what it uses), a `finally` step that refers to
 * the content, or the end of the run.
 */
export type NextUse = (() => Use) | 'finally' | 'end';

/** A cache of the hashes of trees that match their base, so that a tree which several gates review is read once. */
type BaseHashes = Map<string, string | undefined>;

/**
 * Records the approved content that a step has just removed. The content was checked when the step started, so the run
 * itself removed it. Ancestor runs record it too, because their approvals cover a child's steps.
 */
export async function recordRemovals(run: ActiveRun, visit: Visit): Promise<void> {
  const { state, ledger } = run;
  const use = lazyUse(run, visit);
  const read: BaseHashes = new Map();
  // Reading a tree is slow, so it is done only after a script that may have worked there.
  const hasReverted = async (subject: Content): Promise<boolean> =>
    subject.type === 'git' &&
    visit.kind === 'run' &&
    refersToSubject(run, use(), subject) &&
    isReverted(run, subject, read);
  for (const { own } of state.conclusion ? state.gates.values() : approvalsBefore(state, visit)) {
    const { id = '', content = [] } = own.approval ?? {};
    for (const [index, subject] of content.entries()) {
      if (!state.removed.get(id)?.has(index) && (isGone(run, subject) || (await hasReverted(subject))))
        ledger.stage({ type: 'content.removed', path: visit.path, decision: id, index });
    }
  }
  await run.parent?.recordRemovals();
}

/**
 * Whether the run's own steps have removed an item of approved content, so that it needs no check. It is checked again
 * if a later step refers to it, or if unapproved content takes its place.
 */
export async function wasCleanedUp(run: ActiveRun, gate: Gate, index: number, next: NextUse): Promise<boolean> {
  const { approval } = gate.own;
  const subject = approval?.content?.[index];
  if (!subject || !run.state.removed.get(approval.id)?.has(index)) return false;
  const isUsed = (): boolean => typeof next === 'function' && refersToSubject(run, next(), subject);
  if (isGone(run, subject)) return !isUsed();
  if (subject.type === 'step') return false;
  // The next item of a loop may reuse the path. That item's approval then covers what is there.
  const isApprovedAnew = [...run.state.gates.values()].some(
    (later) => later.serial > gate.serial && later.own.approval?.content?.some((other) => isSamePlace(other, subject)),
  );
  // Unlike a deleted folder, a reverted tree still has content that a `finally` step could send.
  return isApprovedAnew || (next !== 'finally' && !isUsed() && isReverted(run, subject, new Map()));
}

/** Whether a tree is back at its base without the approved change, as after `git checkout main` follows a push. */
async function isReverted({ runtime }: ActiveRun, subject: Content, read: BaseHashes): Promise<boolean> {
  if (subject.type !== 'git') return false;
  const key = `${subject.path} ${subject.base?.path}`;
  if (!read.has(key)) read.set(key, await hashAtBase(runtime, subject));
  return (read.get(key) ?? subject.hash) !== subject.hash;
}

function isGone({ runtime, state }: ActiveRun, subject: Subject): boolean {
  if (subject.type !== 'step') return isMissingOrEmpty(runtime.project.expand(subject.path));
  const visit = state.visits.get(subject.visit ?? '');
  const attempt = isTask(visit) ? outputOf(visit) : undefined;
  const hadFiles = Object.keys(attempt?.result?.files ?? {}).length > 0;
  return attempt !== undefined && hadFiles && isMissingOrEmpty(runtime.evidence.outputDir(attempt));
}

function isMissingOrEmpty(path: string): boolean {
  const stats = statOf(path);
  return !stats || (stats.isDirectory() && readdirSync(path).length === 0);
}
