import { type Source, sourceKey } from '../inspect/attempt-profile.ts';
import { MODULE_OF } from '../model/finding.ts';
import { leafOf } from '../rules/rule.ts';
import { type Fault, type FaultId, faultIdOf, keyOf, type Observation, type RaisedFault } from './baseline.ts';
import type { Examined } from './examine.ts';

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
    if (lostOutputs.length > 0 || hasSteadyOutputMoved || seen.error !== null) input.alarm.severity = 'high';
  }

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
    fault.cause = firstCause(fault, MODULE_OF[fault.rule] === 'bug_review' ? others : [...others, ...swallowed]);
  }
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
