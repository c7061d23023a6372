import type { Subject } from '../../core/decisions/decision.ts';
import { StepError } from '../../core/errors.ts';
import { reviewedSteps } from '../../core/next/consent/approvals.ts';
import type { Visit } from '../../core/next/state.ts';
import type { CheckpointStep } from '../../core/workflow/workflow.ts';
import { firstChange } from '../decisions/content.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { type NextUse, wasCleanedUp } from './removals.ts';

type Gate = Visit<CheckpointStep>;

/** A cache of hashes for one check of many gates, because every item of a loop may have approved the same tree. */
export type Hashes = Map<string, string>;

/** Why a gate's approval is no longer valid. Undefined if it still is. */
export async function whyStale(run: ActiveRun, gate: Gate, read: Hashes, next: NextUse): Promise<string | undefined> {
  const { approval, answer } = gate.own;
  if (answer !== approval) return `It was last answered "${answer?.answer?.option}".`;
  const approved = approval?.content ?? [];
  // A checkout is compared with what its review showed, unless its step has run again and made another tree.
  const steps = reviewedSteps(run.state, gate).map((subject, index) =>
    subject.type === 'git' && nameOf(subject) === nameOf(approved[index]) ? (approved[index] as Subject) : subject,
  );
  const now = [...steps, ...placesOf(gate)];
  const cleanedUp = await Promise.all(approved.map((_, index) => wasCleanedUp(run, gate, index, next)));
  const isChecked = (_: Subject, index: number): boolean =>
    nameOf(now[index]) !== nameOf(approved[index]) || !cleanedUp[index];
  const change = await firstChange(run.runtime, approved.filter(isChecked), now.filter(isChecked), read);
  return change && `${change} after it was approved.`;
}

/**
 * Like `whyStale`, for when the gate can no longer be asked again. Content that cannot be read then counts as changed.
 */
export function whyStaleOrUnreadable(
  run: ActiveRun,
  gate: Gate,
  read: Hashes,
  next: 'finally' | 'end',
): Promise<string | undefined> {
  return whyStale(run, gate, read, next).catch((error) => {
    if (error instanceof StepError) return error.message;
    throw error;
  });
}

/** The files and trees that a gate was first asked about. Their paths are not evaluated again. */
export function placesOf({ own: { approval } }: Gate): Subject[] {
  return (approval?.content ?? []).flatMap((content): Subject[] => {
    if (content.type === 'git') return content.checkout ? [] : [content];
    return content.type === 'file' ? [{ type: 'file', path: content.path }] : [];
  });
}

function nameOf(subject: Subject | undefined): string | undefined {
  return subject?.type === 'step' ? subject.dir : subject?.path;
}
