import { type Detection, EXTERNAL_RULES, type Finding, isUnresolved } from '../model/finding.ts';
import { leafOf } from '../rules/rule.ts';
import { type Baseline, type FaultId, keyOf, type Observation, type RaisedFault } from './baseline.ts';
import { detectionsOf, type StepAlarms } from './detections.ts';
import { type Examined, examine } from './examine.ts';
import { filledOutputsIn } from './known-sources.ts';
import { assignCauses, faultsOfOrigin } from './root-cause.ts';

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
  const current = (series: string): Baseline | undefined => baselines.get(series) ?? known.baselines.get(series);
  const seen: StepAlarms[] = [];
  for (const observation of observations) {
    const examined = examineStep(observation, known.baselines.get(observation.series), findings);
    assignCauses(observation, examined, (input) =>
      input.origin ? faultsOfOrigin(input, current(input.origin.series)?.faults ?? []) : [],
    );
    baselines.set(observation.series, examined.baseline);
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
  const isOver = (finding: Finding): boolean => {
    const { step, rule, status } = finding;
    if (rule === 'orphan-stamp' || step === null) return false;
    const own = seen.filter(({ observation }) => observation.step === step && !isBeforeRepair(observation, finding));
    if (own.length === 0) return !known.hasStep(step);
    const hasSucceeded = own.every(({ observation }) => observation.error === null);
    if (!EXTERNAL_RULES.has(rule)) return !active.has(keyOf(finding)) && (hasSucceeded || status !== 'awaiting_run');
    return status === 'awaiting_run' && hasSucceeded && own.every(({ raised }) => !raised.some(({ isNew }) => isNew));
  };
  return { baselines, detections: detectionsOf(seen), resolved: known.findings.filter(isUnresolved).filter(isOver) };
}

/** Examines a step, with what is dismissed accepted, and with the drift accepted that a repair has dealt with. */
export function examineStep(seen: Observation, stored: Baseline | undefined, findings: Map<string, Finding>): Examined {
  const findingOf = (identity: FaultId): Finding | undefined =>
    findings.size > 0 ? findings.get(keyOf(identity)) : undefined;
  const awaitsThisRun = (fault: FaultId): boolean =>
    findingOf(fault)?.status === 'awaiting_run' && !isBeforeRepair(seen, findingOf(fault));
  // With the repair rolled back, what its runs taught says nothing of this code.
  const before = stored?.beforeRepair?.code === seen.code ? stored.beforeRepair : stored;

  const first = examine(seen, before, { findingOf, isRepaired: () => false });
  const repaired = first.raised
    .filter((raised) => awaitsThisRun(raised.fault) && isRepaired(seen, raised, first))
    .map(({ fault }) => keyOf(fault));
  const examined =
    repaired.length === 0
      ? first
      : examine(seen, before, { findingOf, isRepaired: (it) => repaired.includes(keyOf(it)) });
  const isFirstOfRepair = before !== undefined && before.code !== seen.code && before.faults.some(awaitsThisRun);
  examined.baseline.beforeRepair = isFirstOfRepair ? { ...before, beforeRepair: undefined } : before?.beforeRepair;
  return examined;
}

/** A repair cannot give a source its old shape back. It has worked if the step copes with the new one. */
function isRepaired(seen: Observation, { fault, alarm, source }: RaisedFault, { raised }: Examined): boolean {
  if (fault.rule !== 'schema-drift' || source?.side !== 'input' || seen.error !== null) return false;
  const { about, lostOutputs = [] } = fault;
  const { renamedTo } = alarm;
  const usesOldName =
    about !== undefined && renamedTo !== undefined && seen.mentions(leafOf(about)) && !seen.mentions(leafOf(renamedTo));
  const isSideEffect = (other: RaisedFault): boolean =>
    other.fault.cause ? keyOf(other.fault.cause) === keyOf(fault) : other.isNew && other.alarm.severity === 'high';
  const filledOutputs = filledOutputsIn(seen.sources);
  return !usesOldName && !raised.some(isSideEffect) && lostOutputs.every((name) => filledOutputs.includes(name));
}

function isBeforeRepair({ at }: Observation, finding: Finding | undefined): boolean {
  return finding?.status === 'awaiting_run' && at < finding.moved.at;
}
