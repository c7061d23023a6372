import type { RunSummary } from '../../../core/runs/run-summary.ts';
import { TRIGGER_LIMITS } from './limits.ts';

/** What a trigger does when it fires while a run of its workflow is still active. */
export const OVERLAPS = ['skip', 'queue', 'replace', 'allow'] as const;
export type Overlap = (typeof OVERLAPS)[number];

/** An active run, with the `overlap` and `variant` of its trigger. Both are null if a caller started the run. */
export interface ActiveRunRow extends RunSummary {
  overlap: Overlap | null;
  variant: string | null;
}

interface OverlapPolicy {
  overlap: Overlap;
  variant: string;
}

/**
 * The active runs that a new run would duplicate. A run that another trigger started with other inputs does other work,
 * so it is waited for, and is never replaced or a reason to skip.
 */
export function competingRuns({ variant }: OverlapPolicy, active: ActiveRunRow[]): ActiveRunRow[] {
  return active.filter((run) => run.variant === null || run.variant === variant);
}

/** Why a trigger starts no run now, or undefined if it starts one. */
export function whySkipped(policy: OverlapPolicy, active: ActiveRunRow[]): string | undefined {
  const competing = competingRuns(policy, active);
  const [first] = competing;
  if (first && policy.overlap === 'skip') return `${first.id} was still ${first.status}.`;
  const queued = competing.filter(({ status }) => status === 'queued').length;
  return queued >= TRIGGER_LIMITS.queuedSlots && policy.overlap !== 'replace'
    ? `${queued} runs were queued.`
    : undefined;
}
