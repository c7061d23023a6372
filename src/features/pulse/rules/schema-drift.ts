import { list } from '../../../core/text/words.ts';
import { PULSE_LIMITS } from '../model/limits.ts';
import type { Field, Profile } from '../profile/profile.ts';
import { asOptional, isMissed, type KnownField, learn, newField, newTypeOf } from './history/known-field.ts';
import { type Alarm, type Check, leafOf, type Outcome, type SourceFacts } from './rule.ts';

/** A file that had more fields than this and has lost them all is another kind of file, and gets one finding. */
const FEW_FIELDS = 3;
/** In a sample of a large file, a field must be absent from this many records before it counts as lost. */
const SAMPLED_ROWS = 5;
const ADVICE = 'Make the code that reads it fit the new shape. If nothing needs the old one, dismiss this.';

type Memory = KnownField[];

/** An input, or an output of unchanged code, has lost, renamed or retyped a field. New fields are no finding. */
export const schemaDrift: Check<SourceFacts, Memory> = (seen, memory) => {
  const { side, profile } = seen;
  const isNothing = seen.isEmptied && profile.format !== 'table';
  if (isNothing || (side === 'output' && profile.error !== undefined)) return undefined;
  const isNewOutput = side === 'output' && seen.isCodeNew;
  const known = (memory ?? []).filter(({ drift }) => drift || !isNewOutput);
  const outcome = compare(seen, known, memory === undefined || isNewOutput);

  if (profile.error !== undefined && outcome.alarms.length === 0) return undefined;

  const top = known.filter(({ parent }) => parent === '');
  const isUnrecognisable = !profile.fields.some(({ name }) => top.some((field) => field.name === name));
  const isReplaced =
    profile.error !== undefined || profile.fields.length === 0 || (isUnrecognisable && top.length > FEW_FIELDS);
  if (!isReplaced || outcome.alarms.length === 0) return outcome;
  if (seen.accepts()) return compare(seen, [], true);
  const before = list(top.map(({ name }) => name));
  const after = describeReplacement(profile);
  const message = `${seen.name} no longer has the fields ${before}. It is now ${after}.`;
  const previous = known.map((field) =>
    field.parent === '' ? { ...field, drift: field.drift ?? { runs: 0 } } : field,
  );
  return { memory: previous, alarms: [{ severity: 'high', message, advice: ADVICE, before, after }] };
};

function compare(seen: SourceFacts, known: Memory, isFirst: boolean): Outcome<Memory> {
  const { fields, format } = seen.profile;
  const now = new Map(fields.map((field, position) => [field.name, { field, position }]));
  const names = new Set(known.map(({ name }) => name));
  const added = [...now.values()].filter(({ field }) => !names.has(field.name));
  // A field that came with a drift may go with it.
  const undone = Math.max(0, ...known.map(({ name, drift }) => (drift && now.has(name) ? drift.runs : 0)));
  const outcome = { memory: [] as Memory, alarms: [] as Alarm[], undecided: [] as string[] };
  const away: Memory = [];
  const drifted = (old: KnownField, alarm: Alarm): void => {
    const drift = { runs: (old.drift?.runs ?? 0) + 1, renamedTo: alarm.renamedTo };
    outcome.memory.push({ ...old, age: old.age + 1, drift });
    outcome.alarms.push(alarm);
  };

  for (const old of known) {
    const found = now.get(old.name);
    if (found) {
      const type = newTypeOf(old, found.field);
      if (type && !seen.accepts(old.name)) drifted(old, retyped(seen, old, type));
      else outcome.memory.push(learn(type ? { ...old, types: [] } : old, found.field, found.position));
      continue;
    }
    if (old.age <= undone || seen.accepts(old.name)) continue;
    const rows = recordsFor(old, seen.profile);
    const siblings = known.filter(({ parent }) => parent === old.parent);
    if (rows === 0) {
      away.push(old);
      outcome.undecided.push(old.name);
    } else if (isMissed(old, rows, siblings, () => seen.mentions(leafOf(old.name)))) {
      const successors = added.filter(({ field }) => field.parent === old.parent);
      const isOnlyLoss =
        siblings.filter(({ name, presence }) => !now.has(name) && presence !== 'optional').length === 1;
      const successor = successors.find(
        ({ position }) => position === old.position || (isOnlyLoss && successors.length === 1),
      );
      drifted(old, lost(seen, old, old.drift ? old.drift.renamedTo : successor?.field.name));
    } else away.push(asOptional(old));
  }
  for (const { field, position } of added) {
    const isFirstOfParent = field.parent !== '' && !known.some(({ parent }) => parent === field.parent);
    const isGiven =
      isFirst || isFirstOfParent || format === 'table' || known.some(({ drift }) => drift?.renamedTo === field.name);
    outcome.memory.push(learn(newField(field, position, isGiven ? 'given' : 'added'), field, position));
  }
  return { ...outcome, memory: [...outcome.memory, ...away].slice(0, 2 * PULSE_LIMITS.profiledFields) };
}

/** How many records there are that could have a field. With none, its absence says nothing. */
function recordsFor({ name, parent }: KnownField, { fields, isPartial, sampled, rows: all }: Profile): number {
  const siblings = fields.filter((field) => field.parent === parent);
  const isEntry = (field: Pick<Field, 'name'>): boolean => /(\[\]|(^|\.)\*)$/.test(field.name);
  if (isEntry({ name }) || (siblings.length > 0 && siblings.every(isEntry))) return 0;
  const rows =
    parent === '' ? Math.max(1, siblings[0]?.rows ?? all) : fields.find((f) => f.name === parent)?.types.object;
  const mayBeUnread = isPartial && (!sampled || (rows ?? 0) < SAMPLED_ROWS);
  return mayBeUnread ? 0 : (rows ?? 0);
}

function lost(seen: SourceFacts, old: KnownField, renamedTo: string | undefined): Alarm {
  const what = seen.profile.format === 'table' ? 'column' : 'field';
  const guess = renamedTo ? ` It seems to be "${renamedTo}" now.` : '';
  const message = `${seen.name} has lost the ${what} "${old.name}".${guess}`;
  return alarmOn(seen, old, { message, before: old.name, after: renamedTo ?? '(not there)', renamedTo });
}

function retyped(seen: SourceFacts, old: KnownField, after: string): Alarm {
  const before = old.types.join(' or ');
  return alarmOn(seen, old, {
    message: `"${old.name}" in ${seen.name} was ${before}, and is now ${after}.`,
    before,
    after,
  });
}

function alarmOn(seen: SourceFacts, old: KnownField, said: Omit<Alarm, 'severity' | 'advice'>): Alarm {
  const isUsed = seen.mentions(leafOf(old.name));
  const severity = isUsed || (seen.side === 'output' && old.isFilled) ? 'high' : 'low';
  const message = `${said.message}${isUsed ? ` The step's code mentions "${leafOf(old.name)}".` : ''}`;
  return { ...said, about: old.name, severity, message, advice: ADVICE };
}

function describeReplacement({ error, fields, format }: Profile): string {
  if (error !== undefined) return `an error (${error})`;
  const names = fields.filter(({ parent }) => parent === '').map(({ name }) => name);
  return names.length > 0 ? `made of ${list(names)}` : `${format === 'binary' ? 'binary' : 'text'} with no fields`;
}
