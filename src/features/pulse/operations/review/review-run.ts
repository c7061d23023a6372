import { ENGINE } from '../../../../core/access/actor.ts';
import { runStream, workflowStream } from '../../../../core/journal/streams.ts';
import { isSideRun } from '../../../../core/runs/purpose.ts';
import type { VisitRecord } from '../../../../core/runs/run-history.ts';
import { count } from '../../../../core/text/words.ts';
import { openSnapshot, type SavedDefinition } from '../../../../host/project/workflows/snapshot.ts';
import { clearDue } from '../../../../host/store/records/due.ts';
import { findRun } from '../../../../host/store/records/runs.ts';
import type { Writer } from '../../../../host/store/store.ts';
import { newEvent, type Runtime } from '../../../../runtime/runtime.ts';
import { readAttemptProfile } from '../../inspect/attempt-profile.ts';
import type { Finding } from '../../model/finding.ts';
import { PULSE_LIMITS } from '../../model/limits.ts';
import type { ReviewEvent } from '../../model/review.ts';
import { keyOf, type Observation } from '../../review/baseline.ts';
import { withDriftRule } from '../../review/drift-rule.ts';
import { review } from '../../review/review.ts';
import { fileFinding, moveFinding } from '../../store/record-findings.ts';
import { loadReviewState, saveReviewState } from '../../store/review-state.ts';
import { Observer } from './observe.ts';
import { readUnreviewed } from './unreviewed.ts';

type ReviewResult = Omit<ReviewEvent, 'type' | 'through'>;

/** After this many events a review is recorded even if it had nothing to judge, so that they are not read again. */
const LONG_STRETCH = 100;

/**
 * Reviews the steps that a run has finished since its last review. The row that makes it due, the baselines and the
 * findings change in one transaction, so a crash can neither lose a review nor apply one twice.
 */
export async function reviewRun(runtime: Runtime, run: string, workflow: string): Promise<void> {
  const { visits, definition, events, through } = await readUnreviewed(runtime.store, run);
  const open = (): SavedDefinition => openSnapshot(runtime, definition).get(workflow) as SavedDefinition;
  const observer = new Observer(runtime.project, run, open);
  const all = observationsOf(runtime, visits, observer);
  const observations = await Promise.all(all.slice(0, PULSE_LIMITS.baselines).map(withDriftRule));

  await recordReview(runtime, run, workflow, through, async (tx) => {
    if (observations.length === 0)
      return events < LONG_STRETCH ? undefined : { findings: [], resolved: [], definition };
    const known = await loadReviewState(tx.db, workflow, observations);
    const elsewhere = await stepsOfOtherRuns(tx, run, known.findings);
    const hasStep = (address: string): boolean =>
      elsewhere.has(address) || observer.definition.workflow.all.has(address);
    const reviewed = review(known.observations, { ...known, hasStep });
    await saveReviewState(tx.db, workflow, known, reviewed, runtime.clock.now());

    const { detections, resolved } = reviewed;
    const isOpen = new Set(known.findings.map(keyOf));
    const fresh = detections.filter((detection) => !isOpen.has(keyOf(detection)));
    const postponed = new Set(fresh.slice(PULSE_LIMITS.newFindings));
    const findings: string[] = [];
    for (const detection of detections.filter((one) => !postponed.has(one)))
      findings.push((await fileFinding(runtime, tx, { workflow, ...detection }, ENGINE)).id);
    for (const { id } of resolved)
      await moveFinding(runtime, tx, id, { status: 'resolved', by: ENGINE, note: `${run} does not show it.` });

    const cuts = [
      all.length > observations.length && `Only the first ${count(observations.length, 'step')} were reviewed.`,
      postponed.size > 0 && `${count(postponed.size, 'more finding')} will open if a later run shows them.`,
    ];
    return {
      findings,
      resolved: resolved.map(({ id }) => id),
      definition,
      note: cuts.filter(Boolean).join(' ') || undefined,
    };
  });
}

/** Records why a run could not be reviewed, so that it is not tried for ever. */
export async function giveUpReview(runtime: Runtime, run: string, workflow: string, failure: string): Promise<void> {
  const { seq } = await runtime.store.head(runStream(run));
  await recordReview(runtime, run, workflow, seq, async () => ({ findings: [], resolved: [], failure }));
}

function recordReview(
  runtime: Runtime,
  run: string,
  workflow: string,
  through: number,
  work: (tx: Writer) => Promise<ReviewResult | undefined>,
): Promise<void> {
  return runtime.store.write(async (tx) => {
    await tx.lock(workflowStream(workflow));
    const { seq } = await tx.lock(runStream(run));
    const since = seq === through ? [] : await tx.events(runStream(run), through);
    // Another process has reviewed it, or it has more to review than was read and stays due.
    if (since.some(({ type }) => ['pulse.reviewed', 'run.waiting', 'run.finished'].includes(type))) return;
    if (!(await clearDue(tx.db, 'review', run))) return;
    const result = await work(tx);
    if (result)
      await tx.append(runStream(run), [newEvent(runtime, ENGINE, { type: 'pulse.reviewed', through, ...result })]);
  });
}

/** Returns the last visit of each history. A step that `goto` or `while` repeated is judged by its final result. */
function observationsOf({ evidence }: Runtime, visits: VisitRecord[], observer: Observer): Observation[] {
  const bySeries = new Map<string, Observation>();
  for (const { path, status, attempts } of visits) {
    const attempt = attempts.at(-1);
    const isOver =
      attempt?.result?.status === 'succeeded' || (attempt?.result?.status === 'failed' && status === 'failed');
    if (!isOver || !attempt.result?.series) continue;
    const seen = observer.observe(path, attempt, readAttemptProfile(evidence, attempt));
    const concerns = [...(bySeries.get(seen.series)?.concerns ?? []), ...seen.concerns].slice(
      0,
      PULSE_LIMITS.newFindings,
    );
    bySeries.set(seen.series, { ...seen, concerns });
  }
  return [...bySeries.values()];
}

/**
 * The steps of findings about which a run's definition says nothing. A side run has steps that the workflow's own runs
 * lack, and the reverse, so neither shows that the other's have been removed.
 */
async function stepsOfOtherRuns({ db }: Writer, run: string, findings: Finding[]): Promise<Set<string | null>> {
  const steps = new Set<string | null>();
  for (const { step, lastRun } of findings) {
    const runs = [await findRun(db, run), await findRun(db, lastRun ?? run)];
    if (runs.some((one) => one && isSideRun(one))) steps.add(step);
  }
  return steps;
}
