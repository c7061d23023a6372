import type { Recorded } from '../../../core/journal/events.ts';
import { isSideRun } from '../../../core/runs/purpose.ts';
import { isEnded } from '../../../core/runs/run-events.ts';
import type { RunSummary } from '../../../core/runs/run-summary.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { readFinding } from '../store/record-findings.ts';
import { type FindingView, findingView } from './finding-view.ts';

/** What Pulse made of a run. The findings are as they stand now. */
export interface PulseView {
  status: 'reviewed' | 'skipped';
  /** Why it was skipped, or what a limit left out of its review. */
  reason: string | null;
  findings: FindingView[];
  /** The findings that it showed to be over. */
  resolved: FindingView[];
}

export async function pulseView(runtime: Runtime, run: RunSummary, events: Recorded[]): Promise<PulseView> {
  const reviews = events.filter((event) => event.type === 'pulse.reviewed');
  const read = (ids: string[]): Promise<FindingView[]> =>
    Promise.all([...new Set(ids)].map(async (id) => findingView(await readFinding(runtime.store, id))));
  const last = reviews.at(-1);
  const reason = last && !last.failure ? undefined : whySkipped(run, events, last?.failure);
  return {
    status: reason ? 'skipped' : 'reviewed',
    reason: reason ?? last?.note ?? (isEnded(run.status) ? null : 'So far: the run has not ended.'),
    findings: await read(reviews.flatMap(({ findings }) => findings)),
    resolved: await read(reviews.flatMap(({ resolved }) => resolved)),
  };
}

function whySkipped({ status, error, purpose }: RunSummary, events: Recorded[], failure: string | undefined): string {
  if (failure) return `It could not be reviewed: ${failure}`;
  if (status === 'blocked') return `The run was blocked, so nothing ran. ${error ?? ''}`.trim();
  if (isSideRun({ purpose })) return "Pulse reviews only a workflow's own runs.";
  if (!isEnded(status)) return 'The run has not ended.';
  const hasRun = events.some(
    (event) => event.type === 'attempt.finished' && ['succeeded', 'failed'].includes(event.status),
  );
  return hasRun ? 'It has not been reviewed.' : 'No script or agent ran to its end.';
}
