import escapeRegExp from 'escape-string-regexp';
import { list } from '../../../core/text/words.ts';
import type { Alarm, Check, SourceFacts } from './rule.ts';

/** How awk, cut, sort, a shell's read, an index or an unpacking assignment picks a column by its position. */
const BY_POSITION =
  /\bawk\b[\s\S]*\$[1-9]|\b(?:N[RF]|FS)\b[\s\S]*\$[1-9]|\{[^}]*\$[1-9][^}]*\}|\bcut\b.*-f ?\d|\bsort\b.*-k ?\d|\bread(?: +-r)?(?: +\w+){2,}|(?<!argv)\[\d+\]|\.iloc\b|\w, *\w+[\])]? *(?:=|in|of) .*(?:split|reader|rows?\b)/;

export const COLUMN_LAYOUT = 'column-layout';

interface Memory {
  order: string[];
  repeated: string[];
}

/** A table's header has a name twice, or its columns have changed order under a script that reads them by position. */
export const columnLayout: Check<SourceFacts, Memory> = (seen, known) => {
  const { name, side, profile } = seen;
  if (profile.format !== 'table' || profile.fields.length === 0) return undefined;
  const memory = { order: profile.fields.map((field) => field.name), repeated: profile.repeatedNames ?? [] };
  if (!known || (side === 'output' && seen.isCodeNew)) return { memory, alarms: [] };

  const twice = memory.repeated.find((column) => !known.repeated.includes(column));
  // A lost column also moves the rest, but that is `schema-drift`.
  const isComplete = known.order.every((column) => memory.order.includes(column));
  const moved = isComplete ? known.order.filter((column, place) => memory.order[place] !== column) : [];
  const [first] = moved;
  let alarm: Omit<Alarm, 'severity'> | undefined;
  if (twice !== undefined)
    alarm = {
      about: twice,
      message: `In ${name}, the column name "${twice}" appears twice. A script that reads by name gets only one of them.`,
      advice: 'Find out which of the two is meant. If the step reads the right one, dismiss this.',
      before: 'one column of that name',
      after: 'two columns of that name',
    };
  else if (first !== undefined && side === 'input' && readsByPosition(seen.codeText(), known.order))
    alarm = {
      about: first,
      message: `In ${name}, the columns have changed order, and the step's code reads them by position. Column ${known.order.indexOf(first) + 1} was "${first}", and is now "${memory.order[known.order.indexOf(first)]}".`,
      advice: 'Make the code read the columns by name. If it already does, dismiss this.',
      before: list(known.order),
      after: list(memory.order),
    };
  if (!alarm || seen.accepts(alarm.about)) return { memory, alarms: [] };
  return { memory: known, alarms: [{ ...alarm, severity: 'high' }] };
};

function readsByPosition(code: string, columns: string[]): boolean {
  const names = columns.map(escapeRegExp).join('|');
  // A name that is followed by a colon or an equals sign is being written, not looked up.
  const byName = new RegExp(`(?:["'](?:${names})["']|[\\w\\])]\\.(?:${names})\\b)(?!\\s*:|\\s*=[^=])|DictReader`);
  return BY_POSITION.test(code) && !byName.test(code);
}
