import { groupBy } from '../../../core/group-by.ts';
import type { Database } from '../../../host/store/tables.ts';
import { UNRESOLVED } from '../model/finding.ts';
import { type Baseline, type Observation, parseBaseline } from '../review/baseline.ts';
import type { Review, ReviewState } from '../review/review.ts';
import { type SeenValues, sharingOf, withValues } from '../review/shared-history.ts';
import { LEARNING_SERIES, readBaselines, writeBaselines } from './baselines.ts';
import { listFindings } from './findings.ts';

export interface StoredState extends Omit<ReviewState, 'hasStep'> {
  /** The given observations. Those with no history of their own now name the one that they may share. */
  observations: Observation[];
  /** By each step's hash. These are kept in the table of baselines too. */
  seenValues: Map<string, SeenValues>;
  /** The text of each row that was read, to tell what has changed. */
  stored: Map<string, string>;
}

/** Reads all that a review of some observations needs. */
export async function loadReviewState(db: Database, workflow: string, given: Observation[]): Promise<StoredState> {
  const findings = await listFindings(db, { workflow, status: [...UNRESOLVED, 'dismissed'] });
  const steps = new Set(given.flatMap(({ seriesParts }) => seriesParts?.step ?? []));
  const wanted = [...given.map(({ series }) => series), ...steps, LEARNING_SERIES];
  const stored = await readBaselines(db, workflow, wanted, { withFaulty: findings.length > 0 });
  const seenValues = new Map<string, SeenValues>(
    [...stored].flatMap(([key, text]) => (steps.has(key) ? [[key, JSON.parse(text)]] : [])),
  );
  const observations = given.map((seen) => {
    const parts = stored.has(seen.series) ? undefined : seen.seriesParts;
    return parts ? { ...seen, sharing: sharingOf(parts, seenValues.get(parts.step)) } : seen;
  });
  const shared = new Set(observations.flatMap(({ sharing }) => sharing?.series ?? []));
  for (const [key, text] of await readBaselines(db, workflow, [...shared], { withFaulty: false }))
    stored.set(key, text);
  const baselines = new Map<string, Baseline>(
    [...stored].flatMap(([key, text]) =>
      steps.has(key) || key === LEARNING_SERIES ? [] : [[key, parseBaseline(text)]],
    ),
  );
  return { findings, baselines, observations, seenValues, stored };
}

/** Writes what a review has changed. */
export async function saveReviewState(
  db: Database,
  workflow: string,
  { observations, seenValues, stored }: StoredState,
  review: Review,
  changedAt: number,
): Promise<void> {
  const visits = observations.flatMap(({ seriesParts }) => seriesParts ?? []);
  const byStep = groupBy(visits, ({ step }) => step);
  const records = [
    ...[...review.baselines].map(([series, baseline]) => ({ series, value: baseline, holds: baseline.faults.length })),
    ...[...byStep].map(([series, own]) => ({ series, value: withValues(own, seenValues.get(series)), holds: 0 })),
    { series: LEARNING_SERIES, value: review.learning, holds: 0 },
  ];
  const rows = records
    .map(({ series, value, holds }) => ({ workflow, series, holds, changedAt, record: JSON.stringify(value) }))
    .filter(({ series, record }) => record !== stored.get(series));
  await writeBaselines(db, workflow, rows, { mayGrow: rows.some(({ series }) => !stored.has(series)) });
}
