import type { Finding } from '../model/finding.ts';
import { leafOf } from '../rules/rule.ts';
import { type Baseline, type FaultId, keyOf, type Observation, type RaisedFault } from './baseline.ts';
import { type Examined, examine } from './examine.ts';
import { filledOutputsIn } from './known-sources.ts';

/** Applies the rules to a step. Faults that were dismissed, and drift that a repair has dealt with, are accepted. */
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

/** A repair cannot give a source its old shape or values back. It has worked if the step copes with the new ones. */
function isRepaired(seen: Observation, { fault, alarm, source }: RaisedFault, { raised }: Examined): boolean {
  const canCope = fault.rule === 'schema-drift' || fault.rule === 'value-drift';
  if (!canCope || source?.side !== 'input' || seen.error !== null) return false;
  const { about, lostOutputs = [] } = fault;
  const { renamedTo } = alarm;
  const usesOldName =
    about !== undefined && renamedTo !== undefined && seen.mentions(leafOf(about)) && !seen.mentions(leafOf(renamedTo));
  const isSideEffect = (other: RaisedFault): boolean =>
    other.fault.cause ? keyOf(other.fault.cause) === keyOf(fault) : other.isNew && other.alarm.severity === 'high';
  const filledOutputs = filledOutputsIn(seen.sources);
  return !usesOldName && !raised.some(isSideEffect) && lostOutputs.every((name) => filledOutputs.includes(name));
}

export function isBeforeRepair({ at }: Observation, finding: Finding | undefined): boolean {
  return finding?.status === 'awaiting_run' && at < finding.moved.at;
}
