import { readdirSync } from 'node:fs';
import type { CheckpointStep } from '../../core/definition/workflow.ts';
import type { Subject } from '../../core/journal/decision.ts';
import { approvalsBefore } from '../../core/next/approvals.ts';
import { is, outputOf, type Visit } from '../../core/next/state.ts';
import { statOf } from '../../host/files.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { isSamePlace, refersToSubject } from './places.ts';
import type { Use } from './use.ts';

type Gate = Visit<CheckpointStep>;

/**
 * Records what approved content a step has just removed. The content was checked when the step started, so the
 * removal is the run's own. The runs above are told too, since their approvals cover a child's steps.
 */
export async function recordRemovals(run: ActiveRun, visit: Visit): Promise<void> {
  const { state, ledger } = run;
  for (const { own } of state.conclusion ? state.gates.values() : approvalsBefore(state, visit)) {
    const { id = '', content = [] } = own.approval ?? {};
    for (const [index, subject] of content.entries()) {
      if (!state.removed.get(id)?.has(index) && isGone(run, subject))
        ledger.stage({ type: 'content.removed', path: visit.path, decision: id, index });
    }
  }
  await run.parent?.recordRemovals();
}

/**
 * Whether an item of an approval's content has been tidied away, and so needs no checking. That ends if a step refers
 * to it after all, or if something else takes its place without being approved.
 */
export function isTidiedAway(run: ActiveRun, gate: Gate, index: number, use: (() => Use) | undefined): boolean {
  const { approval } = gate.own;
  const subject = approval?.content?.[index];
  if (!subject || !run.state.removed.get(approval.id)?.has(index)) return false;
  if (isGone(run, subject)) return !use || !refersToSubject(run, use(), subject);
  if (subject.type === 'step') return false;
  // The next item of a loop may use the same path. Its own approval then answers for what is there.
  return [...run.state.gates.values()].some(
    (later) => later.serial > gate.serial && later.own.approval?.content?.some((other) => isSamePlace(other, subject)),
  );
}

function isGone({ runtime, state }: ActiveRun, subject: Subject): boolean {
  if (subject.type !== 'step') return isMissingOrEmpty(runtime.project.expand(subject.path));
  const visit = state.visits.get(subject.visit ?? '');
  const attempt = is(visit, 'run', 'agent') ? outputOf(visit) : undefined;
  const hadFiles = Object.keys(attempt?.result?.files ?? {}).length > 0;
  return attempt !== undefined && hadFiles && isMissingOrEmpty(runtime.evidence.outputDir(attempt));
}

function isMissingOrEmpty(path: string): boolean {
  const stats = statOf(path);
  return !stats || (stats.isDirectory() && readdirSync(path).length === 0);
}
