/** Whole and decimal numbers are one type. `time` is any date or timestamp, however it is written. */
export type CellType = 'number' | 'text' | 'time';

const NOTHING = /^(?:|-{1,3}|n\/?a|null|none|nil|nan|undefined|\\n|#n\/a|#name\?|#(?:div\/0|value|ref|num)!)$/i;
/** With any grouping and decimal mark. Only whether it is a number, and whether zero, is read: neither is ambiguous. */
const NUMBER = /^\(?[-+−]?(?:\d+(?:[.,'’ \u00a0\u202f]\d{2,3})*(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?[-)]?$/i;
const ZERO = /^[^1-9e]*(?:e.*)?$/i;

const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}';
const WEEKDAY = '(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?';
const CLOCK = String.raw`\d{1,2}:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?: ?[AP]M)?(?: ?(?:Z|[A-Z]{2,3}T|UTC|[-+]\d\d:?\d\d))?`;
const DAY = [
  String.raw`\d{4}[-/.]\d\d?[-/.]\d\d?`,
  String.raw`\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)`,
  String.raw`${WEEKDAY}\d\d?[ -]${MONTH}[ -]\d{2,4}`,
  String.raw`${WEEKDAY}${MONTH} {1,2}\d\d?(?:,? \d{4})?`,
].join('|');
/** A date, a time of day or both, as programs and spreadsheets write them. */
export const TIME = String.raw`(?:${DAY})(?:(?:T|,? )${CLOCK})?|${CLOCK}|20\d{6}T?\d{6}Z?`;
const WHOLE_TIME = new RegExp(`^(?:${TIME})$`);
const LONGEST_TIME = 45;
const LONGEST_NAME = 500;

/** The type of a piece of text in JSON, where `"12"` is not a number. Undefined if it stands for nothing. */
export function typeOfString(text: string): CellType | undefined {
  if (text.length <= 9 && NOTHING.test(text)) return undefined;
  return isTime(text) ? 'time' : 'text';
}

export function typeOfCell(text: string): CellType | undefined {
  if (/^-?\d+(?:\.\d+)?$/.test(text)) return 'number';
  const type = typeOfString(text);
  return type === 'text' && mayBeValue(text) && NUMBER.test(text) ? 'number' : type;
}

/** The large patterns are slow to compile, and most files never need them. */
function mayBeValue(text: string): boolean {
  return text.length <= LONGEST_TIME && /\d/.test(text);
}

function isTime(text: string): boolean {
  if (/^\d{4}-\d\d-\d\d(?:[T ][\d:.]+Z?)?$/.test(text)) return true;
  return mayBeValue(text) && /\d[-/.:T ]\w|\d{14}|[a-z] +\d/.test(text) && WHOLE_TIME.test(text);
}

export function isZero(number: string): boolean {
  return ZERO.test(number);
}

/** Whether a key or a column's name is itself data: a date, a number, an id, an address or a whole text. */
export function isDataKey(key: string): boolean {
  if (key.length > LONGEST_NAME) return true;
  return /^[\d\s.,:/+-]+$|\d{4}-\d\d|\d{5}|^[\da-f]{8}-|^[\da-f]{20,}$|:\/\/|\S@\S+\./i.test(key) || isTime(key);
}
