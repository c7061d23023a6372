import { type Source, sourceKey } from '../inspect/attempt-profile.ts';
import { MODULE_OF } from '../model/finding.ts';
import { COLUMN_LAYOUT } from '../rules/column-layout.ts';
import { leafOf } from '../rules/rule.ts';
import { type Fault, type FaultId, faultIdOf, keyOf, type Observation, type RaisedFault } from './baseline.ts';
import type { Examined } from './examine.ts';

const CHECKS_BY_CAUSE = ['schema-drift', COLUMN_LAYOUT, 'volume-drift', 'field-drift', 'value-drift'];

/** Returns the faults of the earlier step's output that is this input. */
export type Upstream = (input: Source) => Fault[];

/**
 * One fault shows in many places: a column is renamed, so the output is empty, so the next step's is too. This
 * marks each symptom with its cause, which alone gets a finding, and so the fault has exactly one module.
 * Only what began together is taken for one fault, so a finding that is left open hides nothing later.
 */
export function assignCauses(
  seen: Observation,
  { baseline, raised, lostOutputs, hasSteadyOutputMoved }: Examined,
  upstream: Upstream,
): void {
  const inherited = seen.sources.flatMap(upstream);
  const activeCauses = new Set(
    [...baseline.faults.filter(({ cause }) => !cause), ...inherited].map((fault) => keyOf(rootOf(fault))),
  );
  for (const fault of baseline.faults)
    if (fault.cause && !activeCauses.has(keyOf(fault.cause))) fault.cause = undefined;

  const ofInputs = raised.filter(({ source }) => source?.side === 'input');
  for (const input of ofInputs.filter(({ isNew }) => isNew)) {
    input.fault.cause = upstreamCause(seen, input, upstream);
    if (input.fault.rule === 'stale-source') continue;
    input.fault.lostOutputs = lostOutputs;
    const hasHarmedOutput = (lostOutputs.length > 0 || hasSteadyOutputMoved) && !input.alarm.mayBeNormal;
    if (hasHarmedOutput || seen.error !== null) input.alarm.severity = 'high';
  }

  for (const { fault } of raised.filter(({ isNew }) => isNew))
    fault.cause ??= firstCause(
      fault,
      raised.map((one) => one.fault).filter((other) => explains(other, fault)),
    );

  const bugs = raised.filter(({ fault }) => fault.rule === 'swallowed-error' || fault.rule === 'empty-output');
  // If an input is empty or an error, the fault to report is that the step succeeded regardless.
  const emptyInputs = ofInputs.filter(({ source }) => source?.profile.isEmpty || source?.profile.error !== undefined);
  for (const input of emptyInputs.filter(({ isNew, fault }) => isNew && !fault.cause && fault.about === undefined))
    input.fault.cause = firstCause(
      input.fault,
      bugs.map(({ fault }) => fault),
    );

  const causes = [...ofInputs.map(({ fault }) => fault), ...inherited];
  const swallowed = bugs.map(({ fault }) => fault).filter(({ rule }) => rule === 'swallowed-error');
  for (const { fault } of raised.filter((one) => one.isNew && isSymptom(one))) {
    const others = causes.filter(({ cause }) => !cause || !bugs.some((bug) => keyOf(bug.fault) === keyOf(cause)));
    const cause = firstCause(fault, MODULE_OF[fault.rule] === 'bug_review' ? others : [...others, ...swallowed]);
    fault.cause = cause ?? fault.cause;
  }
}

/**
 * Within one source, a lost or moved column also moves values, and lost records can leave a field constant. So each of
 * these checks explains the faults of the later ones.
 */
function explains(cause: Fault, symptom: Fault): boolean {
  const rankOf = ({ rule, slot }: Fault): number =>
    CHECKS_BY_CAUSE.indexOf(slot.startsWith(COLUMN_LAYOUT) ? COLUMN_LAYOUT : rule);
  const [first, second] = [rankOf(cause), rankOf(symptom)];
  // Fields that go missing or empty together are each a finding of their own.
  const isSeparate = cause.rule === 'schema-drift' && symptom.rule === 'field-drift';
  return cause.source === symptom.source && first >= 0 && first < second && !isSeparate;
}

function isSymptom({ fault, source }: RaisedFault): boolean {
  return source ? source.side === 'output' : fault.rule === 'swallowed-error' || fault.rule === 'repeated-failure';
}

function firstCause(symptom: Fault, candidates: Fault[]): FaultId | undefined {
  const together = candidates.filter(({ age }) => Math.abs(age - symptom.age) <= 1);
  const cause = together.find(({ about }) => about !== undefined && about === symptom.about) ?? together[0];
  return cause && rootOf(cause);
}

/**
 * Returns the earlier step's fault that explains this one. If this step's code uses a lost field, it keeps its own
 * finding, because its code needs the repair.
 */
function upstreamCause(seen: Observation, { fault, source }: RaisedFault, upstream: Upstream): FaultId | undefined {
  if (!source?.origin) return undefined;
  if (fault.rule === 'schema-drift' && fault.about !== undefined && seen.mentions(leafOf(fault.about)))
    return undefined;
  const previous = upstream(source);
  const sameFault = previous.find(({ rule, about }) => rule === fault.rule && about === fault.about);
  const ofTheWhole = previous.filter(({ field }) => field === undefined);
  return sameFault ? rootOf(sameFault) : firstCause(fault, ofTheWhole);
}

function rootOf(fault: Fault): FaultId {
  return fault.cause ?? faultIdOf(fault);
}

export function faultsOfOrigin({ origin }: Source, faults: Fault[]): Fault[] {
  const key = sourceKey({ side: 'output', name: origin?.name ?? '' });
  return faults.filter(({ source, rule }) => source === key || rule === 'swallowed-error');
}
