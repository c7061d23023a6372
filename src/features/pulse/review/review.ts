import { aliveIn } from '../inspect/sources.ts';
import { FILED_ELSEWHERE, type Finding, isUnresolved, type Sighting } from '../model/finding.ts';
import { leafOf } from '../rules/rule.ts';
import { type Baseline, type Identity, keyOf, type Observation, type Raised } from './baseline.ts';
import { blame, heldAgainst } from './blame.ts';
import { type Examined, examine } from './examine.ts';
import { type StepAlarms, sightingsOf } from './sightings.ts';

export interface Known {
  /** By series: those of the run, and any other that holds something. */
  baselines: Map<string, Baseline>;
  /** The workflow's findings, but for those that are resolved. */
  findings: Finding[];
  hasStep(address: string): boolean;
}

export interface Review {
  /** Those of the run, as they now are. */
  baselines: Map<string, Baseline>;
  sightings: (Identity & Sighting)[];
  resolved: Finding[];
}

/**
 * What a run's steps, in the order that they ran, do to the baselines and to the findings. It is pure.
 *
 * 1. An `Observation` is one run of one step, and its `Baseline` is what the runs before have left.
 * 2. `examine` shows it to each rule, which may give an `Alarm`.
 * 3. An alarm stays in the baseline as a `Hold`, until a run shows that it is over.
 * 4. `blame` marks the holds that are only symptoms of another.
 * 5. Each of the rest is a `Sighting`, which opens a `Finding` or adds to one. A finding with no hold is resolved.
 */
export function review(observations: Observation[], known: Known): Review {
  const findings = new Map(known.findings.map((finding) => [keyOf(finding), finding]));
  const baselines = new Map<string, Baseline>();
  const current = (series: string): Baseline | undefined => baselines.get(series) ?? known.baselines.get(series);
  const seen: StepAlarms[] = [];
  for (const observation of observations) {
    const examined = examineStep(observation, known.baselines.get(observation.series), findings);
    blame(observation, examined, (input) =>
      input.origin ? heldAgainst(input, current(input.origin.series)?.holds ?? []) : [],
    );
    baselines.set(observation.series, examined.baseline);
    // A run that began before a repair says nothing of the repair.
    const raised = examined.raised.filter(({ hold }) => !isBeforeRepair(observation, findings.get(keyOf(hold))));
    seen.push({ observation, raised });
  }

  const [{ run } = { run: '' }] = observations;
  const held = new Set(
    [...new Map([...known.baselines, ...baselines]).values()].flatMap(({ holds, isOneOff }) =>
      holds.filter((hold) => !hold.cause && (!isOneOff || hold.run === run)).map(keyOf),
    ),
  );
  const isOver = (finding: Finding): boolean => {
    const { step, rule, status } = finding;
    if (rule === 'orphan-stamp' || step === null) return false;
    const own = seen.filter(({ observation }) => observation.step === step && !isBeforeRepair(observation, finding));
    if (own.length === 0) return !known.hasStep(step);
    const hasSucceeded = own.every(({ observation }) => observation.error === null);
    if (!FILED_ELSEWHERE.has(rule)) return !held.has(keyOf(finding)) && (hasSucceeded || status !== 'awaiting_run');
    return status === 'awaiting_run' && hasSucceeded && own.every(({ raised }) => !raised.some(({ isNew }) => isNew));
  };
  return { baselines, sightings: sightingsOf(seen), resolved: known.findings.filter(isUnresolved).filter(isOver) };
}

/** Examines a step, with what is dismissed accepted, and with the drift accepted that a repair has dealt with. */
export function examineStep(seen: Observation, stored: Baseline | undefined, findings: Map<string, Finding>): Examined {
  const findingOf = (identity: Identity): Finding | undefined =>
    findings.size > 0 ? findings.get(keyOf(identity)) : undefined;
  const awaitsThisRun = (hold: Identity): boolean =>
    findingOf(hold)?.status === 'awaiting_run' && !isBeforeRepair(seen, findingOf(hold));
  // With the repair rolled back, what its runs taught says nothing of this code.
  const before = stored?.beforeRepair?.code === seen.code ? stored.beforeRepair : stored;

  const first = examine(seen, before, { findingOf, isMended: () => false });
  const mended = first.raised
    .filter((raised) => awaitsThisRun(raised.hold) && isMended(seen, raised, first))
    .map(({ hold }) => keyOf(hold));
  const examined =
    mended.length === 0 ? first : examine(seen, before, { findingOf, isMended: (it) => mended.includes(keyOf(it)) });
  const isFirstOfRepair = before !== undefined && before.code !== seen.code && before.holds.some(awaitsThisRun);
  examined.baseline.beforeRepair = isFirstOfRepair ? { ...before, beforeRepair: undefined } : before?.beforeRepair;
  return examined;
}

/** A repair cannot give a source its old shape back. It has worked if the step copes with the new one. */
function isMended(seen: Observation, { hold, alarm, source }: Raised, { raised }: Examined): boolean {
  if (hold.rule !== 'schema-drift' || source?.side !== 'input' || seen.error !== null) return false;
  const { about, harm = [] } = hold;
  const { renamedTo } = alarm;
  const usesOldName =
    about !== undefined && renamedTo !== undefined && seen.mentions(leafOf(about)) && !seen.mentions(leafOf(renamedTo));
  const isAilment = (other: Raised): boolean =>
    other.hold.cause ? keyOf(other.hold.cause) === keyOf(hold) : other.isNew && other.alarm.severity === 'high';
  const alive = aliveIn(seen.sources);
  return !usesOldName && !raised.some(isAilment) && harm.every((name) => alive.includes(name));
}

function isBeforeRepair({ at }: Observation, finding: Finding | undefined): boolean {
  return finding?.status === 'awaiting_run' && at < finding.moved.at;
}
