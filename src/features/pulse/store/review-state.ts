import type { Database } from '../../../host/store/tables.ts';
import { UNRESOLVED } from '../model/finding.ts';
import { type Baseline, parseBaseline } from '../review/baseline.ts';
import type { ReviewState } from '../review/review.ts';
import { readBaselines } from './baselines.ts';
import { listFindings } from './findings.ts';

/** All that a review needs of the store, in two queries. `stored` is each baseline's text, to tell what has changed. */
export async function loadReviewState(
  db: Database,
  workflow: string,
  series: string[],
): Promise<Omit<ReviewState, 'hasStep'> & { stored: Map<string, string> }> {
  const findings = await listFindings(db, { workflow, status: [...UNRESOLVED, 'dismissed'] });
  const stored = await readBaselines(db, workflow, series, { withFaulty: findings.length > 0 });
  const baselines = new Map([...stored].map(([key, text]): [string, Baseline] => [key, parseBaseline(text)]));
  return { findings, baselines, stored };
}
