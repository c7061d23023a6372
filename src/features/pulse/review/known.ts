import type { Database } from '../../../host/store/tables.ts';
import { UNRESOLVED } from '../model/finding.ts';
import { readBaselines } from '../store/baselines.ts';
import { listFindings } from '../store/findings.ts';
import { type Baseline, parseBaseline } from './baseline.ts';
import type { Known } from './review.ts';

/** All that a review needs of the store, in two queries. `stored` is each baseline's text, to tell what has changed. */
export async function loadKnown(
  db: Database,
  workflow: string,
  series: string[],
): Promise<Omit<Known, 'hasStep'> & { stored: Map<string, string> }> {
  const findings = await listFindings(db, { workflow, status: [...UNRESOLVED, 'dismissed'] });
  const stored = await readBaselines(db, workflow, series, { withHolding: findings.length > 0 });
  const baselines = new Map([...stored].map(([key, text]): [string, Baseline] => [key, parseBaseline(text)]));
  return { findings, baselines, stored };
}
