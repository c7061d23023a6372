import type { Learning } from '../drift/judge/learning.ts';
import { type Detection, EXTERNAL_RULES, type Finding, isUnresolved } from '../model/finding.ts';
import { type Baseline, type Fault, type FaultId, keyOf, type Observation } from './baseline.ts';
import { detectionsOf, type StepAlarms } from './detections.ts';
import { examineStep, isBeforeRepair } from './examine-step.ts';
import { learningIn } from './progress.ts';
import { assignCauses, faultsOfOrigin } from './root-cause.ts';
import { inItsHistory } from './shared-history.ts';

export interface ReviewState {
  /** The baselines by series: those of the run, and any other that has a fault. */
  baselines: Map<string, Baseline>;
  /** The workflow's findings, but for those that are resolved. */
  findings: Finding[];
  hasStep(address: string): boolean;
}

export interface Review {
  /** Those of the run, as they now are. */
  baselines: Map<string, Baseline>;
  detections: (FaultId & Detection)[];
  resolved: Finding[];
  learning: Learning | null;
}

/**
 * What a run's steps, in the order that they ran, do to the baselines and to the findings. It is pure.
 *
 * 1. An `Observation` is one run of one step, and its `Baseline` is what the runs before have left.
 * 2. `examine` shows it to each rule, which may give an `Alarm`.
 * 3. An alarm stays in the baseline as a `Fault`, until a run shows that it is over.
 * 4. `assignCauses` marks the faults that are only symptoms of another.
 * 5. Each of the rest is a `Detection`, which opens a `Finding` or adds to one. A finding with no fault is resolved.
 */
export function review(observations: Observation[], known: ReviewState): Review {
  const findings = new Map(known.findings.map((finding) => [keyOf(finding), finding]));
  const baselines = new Map<string, Baseline>();
  const sharedSeries = new Map<string, string>();
  const faultsOf = (own: string): Fault[] => {
    const series = sharedSeries.get(own) ?? own;
    return (baselines.get(series) ?? known.baselines.get(series))?.faults ?? [];
  };
  // A loop's items pass through a shared history one after another. Only those with no fault add to what it knows.
  const lastSound = new Map(known.baselines);
  const faulty = new Set<string>();
  const seen: StepAlarms[] = [];
  for (const given of observations) {
    const observation = inItsHistory(given, known.baselines);
    const { series, sharing } = observation;
    const examined = examineStep(observation, lastSound.get(series), findings);
    assignCauses(observation, examined, (input) =>
      input.origin ? faultsOfOrigin(input, faultsOf(input.origin.series)) : [],
    );
    examined.baseline.agreeingRuns = lastSound.get(series)?.agreeingRuns;
    if (!faulty.has(series)) baselines.set(series, examined.baseline);
    if (examined.raised.length > 0) faulty.add(series);
    else lastSound.set(series, examined.baseline);

    if (series !== given.series) sharedSeries.set(given.series, series);
    else if (sharing && observation.error === null) {
      const onTrial = triedInShared(observation, lastSound.get(sharing.series));
      for (const map of [lastSound, baselines]) map.set(sharing.series, onTrial);
    }
    // A run that began before a repair says nothing of the repair.
    const raised = examined.raised.filter(({ fault }) => !isBeforeRepair(observation, findings.get(keyOf(fault))));
    seen.push({ observation, raised });
  }

  const [{ run } = { run: '' }] = observations;
  const active = new Set(
    [...new Map([...known.baselines, ...baselines]).values()].flatMap(({ faults, isOneOff }) =>
      faults.filter((fault) => !fault.cause && (!isOneOff || fault.run === run)).map(keyOf),
    ),
  );
  for (const { fault } of seen.flatMap(({ raised }) => raised)) if (!fault.cause) active.add(keyOf(fault));
  const isOver = (finding: Finding): boolean => {
    const { step, rule, status } = finding;
    if (rule === 'orphan-stamp' || step === null) return false;
    const own = seen.filter(({ observation }) => observation.step === step && !isBeforeRepair(observation, finding));
    if (own.length === 0) return !known.hasStep(step);
    const hasSucceeded = own.every(({ observation }) => observation.error === null);
    if (!EXTERNAL_RULES.has(rule)) return !active.has(keyOf(finding)) && (hasSucceeded || status !== 'awaiting_run');
    return status === 'awaiting_run' && hasSucceeded && own.every(({ raised }) => !raised.some(({ isNew }) => isNew));
  };
  const resolved = known.findings.filter(isUnresolved).filter(isOver);
  return { baselines, detections: detectionsOf(seen), resolved, learning: learningIn(seen, baselines) };
}

/**
 * Adds an observation to a shared history that is not yet in use. If the observation does not fit, the history starts
 * again.
 */
function triedInShared(observation: Observation, shared: Baseline | undefined): Baseline {
  const { baseline, raised } = examineStep(observation, shared, new Map());
  const fits = !raised.some(({ source }) => source);
  const learnt = fits ? baseline : examineStep(observation, undefined, new Map()).baseline;
  return { ...learnt, faults: [], agreeingRuns: (fits ? (shared?.agreeingRuns ?? 0) : 0) + 1 };
}
