import { typeOfCell } from '../../../../core/tables/cell-types.ts';
import { isImpossibleDate } from './cell-values.ts';
import type { ColumnSummary } from './table-summary.ts';

const EXAMINED_CHARACTERS = 300;
const LONGEST_PATTERN = 12;
const PLACEHOLDER =
  /^(?:\?+|\.+|x{3,}|\*{3,}|unknown|tbd|todo|missing|redacted|error|invalid date|not (?:available|found|set)|no data|\[object \w+\]|<\w+>|\{\{.*\}\}|\$\{.*\}|-?inf(?:inity)?|nat|-9{3,}(?:\.0+)?|(?:0000-00-00|(?:0001|1900|1970)[-/]01[-/]01|9999-12-31).*)$/i;
/** Text that was decoded with the wrong encoding, or escaped once too often. */
const GARBLED = /\ufffd|[ÃÂ][\u0080-¿Œ-™]|â€|\p{L}\?+\p{L}+(?![\w=])|&(?:[a-z]{2,6}|#x?[\da-f]+);|\\u[\da-f]{4}/u;

type Test = (text: string) => boolean;

const matching =
  (pattern: RegExp): Test =>
  (text) =>
    pattern.test(text);

/** The ways in which a value may be written. Each name completes the sentence "The values are …". */
const FORMS: Record<ColumnSummary['type'], [name: string, Test][]> = {
  text: [
    ['in upper case', (text) => text !== text.toLowerCase() && text === text.toUpperCase()],
    ['in lower case', (text) => text !== text.toUpperCase() && text === text.toLowerCase()],
    ['written with digits', matching(/\d/)],
    ['written with letters beyond ASCII', matching(/[^\p{ASCII}]/u)],
    ['several words', matching(/\s/)],
    ['numbers', (text) => typeOfCell(text) === 'number'],
  ],
  number: [
    ['not numbers', (text) => typeOfCell(text) !== 'number'],
    ['written with a leading zero', matching(/^0\d/)],
    ['written with a comma', matching(/,/)],
    ['written with an exponent', matching(/\de[-+]?\d/i)],
    ['written with decimals', matching(/\.\d/)],
  ],
  time: [
    ['impossible dates', isImpossibleDate],
    ['at midnight', matching(/[T ]00:00(?::00(?:\.0+)?)?(?![:\d])/)],
  ],
};

/** Returns the names of the statistics that count a cell. Each statistic is the share of the cells that it counts. */
export function traitsOf(cell: string, type: ColumnSummary['type']): string[] {
  const whole = cell.trim();
  if (whole === '') return ['blank'];
  const text = whole.slice(0, EXAMINED_CHARACTERS);
  if (typeOfCell(text) === undefined || PLACEHOLDER.test(text)) return ['placeholder'];
  const traits = FORMS[type].filter(([, test]) => test(text)).map(([name]) => `form:${name}`);
  if (whole !== cell) traits.push('form:padded with spaces');
  if (type === 'number') return traits;
  if (type === 'time') return [...traits, `timeFormat:${timeFormatOf(text)}`];
  if (GARBLED.test(text)) traits.push('garbled');
  const pattern = patternOf(text);
  if (pattern.length <= LONGEST_PATTERN) traits.push(`pattern:${pattern}`);
  for (const symbol of new Set(pattern.replace(/[Aa9 ]|[^ -~]/g, ''))) traits.push(`symbol:${symbol}`);
  return traits;
}

/** `AB-1234 Paris` has the pattern `A-9 Aa`. */
function patternOf(text: string): string {
  return text
    .replace(/[\p{Ll}\p{Lo}\p{M}]+/gu, 'a')
    .replace(/\p{Lu}+/gu, 'A')
    .replace(/\d+/g, '9');
}

/** Parsers of ISO times take a space for the `T` and any fraction of a second, so those make no difference here. */
function timeFormatOf(text: string): string {
  if (/^[\d.]+$/.test(text) && Number(text) > 0)
    return `a number of ${Math.trunc(Number(text)).toString().length} digits`;
  return text
    .replace(/(?<=\d)T(?=\d)/, ' ')
    .replace(/(?<=:\d\d)[.,]\d+/, '')
    .replace(/(?<=:\d\d ?)[-+]\d\d:?\d\d$/, '+zone')
    .replace(/\d+/g, (digits) => (digits.length > 2 ? '9999' : '99'))
    .replace(/\b(?!zone)[a-z]{2,}/gi, 'Aaa')
    .replace(/ +/g, ' ')
    .slice(0, 40);
}
