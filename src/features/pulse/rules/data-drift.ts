import { isMild } from '../drift/judge/symptoms.ts';
import { examplesOf } from '../drift/report/examples.ts';
import type { Drift } from '../drift/report/fold.ts';
import { type Description, describeSymptom } from '../drift/report/wording.ts';
import { type DriftMemory, trackDrift } from '../drift/track.ts';
import { type Alarm, type Check, leafOf, type SourceFacts } from './rule.ts';

const ADVICE = {
  'volume-drift': 'Check whether the source sent everything, and only once. If it is meant to be so, dismiss this.',
  'value-drift': 'Check the source, and what the step makes of these values. If it is meant to be so, dismiss this.',
};

export interface DriftFacts extends SourceFacts {
  /** The fields that `schema-drift` or `field-drift` reports in this run. */
  brokenFields: string[];
}

/** The number of a source's records, or its values, have left what their own history allows. */
export const dataDrift: Check<DriftFacts, DriftMemory> = (seen, known) => {
  const { profile, at, side } = seen;
  // Records that have gone altogether are a change of shape, which is `schema-drift`'s to report.
  const hasLostRecords = !profile.tables?.length && (known?.previous.tables.length ?? 0) > 0;
  if (seen.isEmptied || profile.error !== undefined || (hasLostRecords && !seen.isCodeNew)) return undefined;
  const memory = trackDrift(
    {
      profile,
      at,
      brokenColumns: seen.brokenFields,
      isChangeExpected: side === 'output' && seen.isCodeNew,
      accepts: ({ about }) => seen.accepts(about),
    },
    known,
  );
  return { memory, alarms: memory.open.map((drift) => alarmOf(drift, seen)) };
};

function alarmOf(drift: Drift, seen: DriftFacts): Alarm {
  const { rule, about, symptoms, move } = drift;
  const [lead, ...others] = symptoms.map((symptom) => describeSymptom(symptom, seen.profile));
  const { text, measure, charted, before, after } = lead as Description;
  const { table = '', column } = symptoms[0] ?? {};
  const moved =
    move &&
    (move.isSwap
      ? `${move.to} and ${move.from} seem to have changed places`
      : `${move.to} seems to hold the values of ${move.from}`);
  return {
    rule,
    about,
    severity: !symptoms.every(isMild) && mattersToStep(drift, seen) ? 'high' : 'low',
    message: `In ${seen.name}, ${moved ? `${moved}: ` : ''}${text}.`,
    advice: ADVICE[rule],
    before: `${measure}: ${before}`,
    after: `${measure}: ${after}`,
    details: others.map((other) => `Also, ${other.text}.`),
    examples: examplesOf(drift, seen.profile),
    chart: { table, column, statistic: charted, measure },
  };
}

/** A step that names some of an input's columns does not use the rest. One that names none may use them all. */
function mattersToStep({ rule, columns }: Drift, { side, profile, mentions }: DriftFacts): boolean {
  if (side === 'output' || rule === 'volume-drift' || columns.length === 0) return true;
  const isNamed = (name: string): boolean => mentions(leafOf(name));
  return (
    columns.some(isNamed) || !profile.fields.some(({ name, types }) => !types.list && !types.object && isNamed(name))
  );
}
