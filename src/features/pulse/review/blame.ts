import { type Source, sourceKey } from '../inspect/attempt-profile.ts';
import { MODULE_OF } from '../model/finding.ts';
import { leafOf } from '../rules/rule.ts';
import { type Hold, type Identity, identityOf, keyOf, type Observation, type Raised } from './baseline.ts';
import type { Examined } from './examine.ts';

/** What is held against an earlier step's output, given that output as a later step's input. */
export type Upstream = (input: Source) => Hold[];

/**
 * One fault shows in many places: a column is renamed, so the output is empty, so the next step's is too. This
 * marks each symptom with its cause, which alone gets a finding, and so the fault has exactly one module.
 * Only what began together is taken for one fault, so a finding that is left open hides nothing later.
 */
export function blame(
  seen: Observation,
  { baseline, raised, harm, hasSteadyOutputMoved }: Examined,
  upstream: Upstream,
): void {
  const inherited = seen.sources.flatMap(upstream);
  const standing = new Set(
    [...baseline.holds.filter(({ cause }) => !cause), ...inherited].map((hold) => keyOf(rootOf(hold))),
  );
  for (const hold of baseline.holds) if (hold.cause && !standing.has(keyOf(hold.cause))) hold.cause = undefined;

  const ofInputs = raised.filter(({ source }) => source?.side === 'input');
  for (const input of ofInputs.filter(({ isNew }) => isNew)) {
    input.hold.cause = echoed(seen, input, upstream);
    if (input.hold.rule === 'stale-source') continue;
    input.hold.harm = harm;
    if (harm.length > 0 || hasSteadyOutputMoved || seen.error !== null) input.alarm.severity = 'high';
  }

  const bugs = raised.filter(({ hold }) => hold.rule === 'swallowed-error' || hold.rule === 'empty-output');
  // An input with nothing in it has no fields to speak of. What is wrong is that the step made light of it.
  const voids = ofInputs.filter(({ source }) => source?.profile.isEmpty || source?.profile.error !== undefined);
  for (const input of voids.filter(({ isNew, hold }) => isNew && !hold.cause && hold.about === undefined))
    input.hold.cause = firstCause(
      input.hold,
      bugs.map(({ hold }) => hold),
    );

  const causes = [...ofInputs.map(({ hold }) => hold), ...inherited];
  const swallowed = bugs.map(({ hold }) => hold).filter(({ rule }) => rule === 'swallowed-error');
  for (const { hold } of raised.filter((one) => one.isNew && isSymptom(one))) {
    const others = causes.filter(({ cause }) => !cause || !bugs.some((bug) => keyOf(bug.hold) === keyOf(cause)));
    hold.cause = firstCause(hold, MODULE_OF[hold.rule] === 'bug_review' ? others : [...others, ...swallowed]);
  }
}

function isSymptom({ hold, source }: Raised): boolean {
  return source ? source.side === 'output' : hold.rule === 'swallowed-error' || hold.rule === 'repeated-failure';
}

function firstCause(symptom: Hold, candidates: Hold[]): Identity | undefined {
  const together = candidates.filter(({ age }) => Math.abs(age - symptom.age) <= 1);
  const cause = together.find(({ about }) => about !== undefined && about === symptom.about) ?? together[0];
  return cause && rootOf(cause);
}

/** The earlier step has the finding, unless this one's code uses the field, and so is the code to mend. */
function echoed(seen: Observation, { hold, source }: Raised, upstream: Upstream): Identity | undefined {
  if (!source?.origin) return undefined;
  if (hold.rule === 'schema-drift' && hold.about !== undefined && seen.mentions(leafOf(hold.about))) return undefined;
  const held = upstream(source);
  const twin = held.find(({ rule, about }) => rule === hold.rule && about === hold.about);
  const ofTheWhole = held.filter(({ field }) => field === undefined);
  return twin ? rootOf(twin) : firstCause(hold, ofTheWhole);
}

function rootOf(hold: Hold): Identity {
  return hold.cause ?? identityOf(hold);
}

export function heldAgainst({ origin }: Source, holds: Hold[]): Hold[] {
  const key = sourceKey({ side: 'output', name: origin?.name ?? '' });
  return holds.filter(({ source, rule }) => source === key || rule === 'swallowed-error');
}
