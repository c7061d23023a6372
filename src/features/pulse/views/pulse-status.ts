import { groupBy } from '../../../core/group-by.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { tokensOf } from '../../../core/turns/usage.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { validSettings } from '../../../runtime/settings.ts';
import type { Learning } from '../drift/judge/learning.ts';
import { MODULES, type Module, UNRESOLVED } from '../model/finding.ts';
import type { Goals } from '../model/goals.ts';
import { type Verdict, verdictsOn } from '../model/verdicts.ts';
import { dueAt } from '../reviewers/due.ts';
import { readLearning } from '../store/baselines.ts';
import { listFindings } from '../store/findings.ts';
import { findReviewer, firstRunAt } from '../store/reviewers.ts';

export interface ReviewerView {
  module: Module;
  last_at: string | null;
  /** The run in which it last took a turn. */
  last_run: string | null;
  due_at: string | null;
  overdue: boolean;
  /** Why its last review failed. */
  error: string | null;
  /** Of all its reviews. */
  cost_usd: number | null;
  tokens: number;
}

export interface PulseStatus {
  runs_correctly: Verdict;
  meets_goal: Verdict;
  open_findings: number;
  high_findings: number;
  /** Null once every check of volume and values is in force. That takes `runs_needed` runs, and lasts until `until`. */
  learning: { runs: number; runs_needed: number; until: string; summary: string } | null;
  /** Empty if no agent is set. */
  reviews: ReviewerView[];
}

/**
 * Reads all unresolved findings once. The returned function gives one workflow's status from its latest runs' statuses,
 * newest first.
 */
export async function pulseViewer(
  runtime: Runtime,
): Promise<(workflow: string, recent: string[], goals: Goals) => Promise<PulseStatus>> {
  const byWorkflow = groupBy(await listFindings(runtime.store.db, { status: UNRESOLVED }), ({ workflow }) => workflow);
  const settings = validSettings(runtime)?.pulse;
  const learners = await readLearning(runtime.store.db);
  return async (workflow, recent, goals) => {
    const findings = byWorkflow.get(workflow) ?? [];
    const reviews = settings ? await reviewersOf(runtime, workflow, settings.everyMs) : [];
    const hasReview = reviews.some(
      ({ module, last_run, last_at }) => module === 'strategy_auditor' && last_run && last_at,
    );
    const learning = learningView(learners.get(workflow));
    return {
      ...verdictsOn(findings, recent, { ...goals, hasReview, learning }),
      learning,
      open_findings: findings.length,
      high_findings: findings.filter(({ severity }) => severity === 'high').length,
      reviews,
    };
  };
}

function learningView(learning: Learning | undefined): PulseStatus['learning'] {
  if (!learning) return null;
  const { runs, runsNeeded } = learning;
  const until = isoTime(learning.until);
  const lacking = runs < runsNeeded ? `${runs} of ${runsNeeded} runs` : `until ${until.slice(0, 10)}`;
  return { runs, runs_needed: runsNeeded, until, summary: `still learning (${lacking})` };
}

async function reviewersOf({ store, clock }: Runtime, workflow: string, everyMs: number): Promise<ReviewerView[]> {
  const first = await firstRunAt(store.db, workflow);
  return Promise.all(
    MODULES.map(async (module) => {
      const reviewer = await findReviewer(store.db, workflow, module);
      const { reviewedAt, lastRun = null, failure, usage } = reviewer ?? {};
      const due = first === undefined ? undefined : dueAt(reviewer, first, everyMs, clock.now());
      return {
        module,
        last_at: isoTime(reviewedAt),
        last_run: lastRun,
        due_at: isoTime(due),
        overdue: due !== undefined && due < clock.now(),
        error: failure?.error ?? null,
        cost_usd: usage?.costUsd ?? null,
        tokens: tokensOf(usage),
      };
    }),
  );
}
