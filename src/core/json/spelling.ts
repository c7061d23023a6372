import { isLongInteger, isObject, type Json, mapValues, Spelled } from './json.ts';

type Scalar = Spelled['value'];
type Path = (string | number)[];

/** Where a value has spelled scalars, and how each was typed. */
type Spellings = [path: Path, text: string][];

/** An abbreviated commit whose only letter is an `e`. Nobody writes a number with that many digits and an exponent. */
const COMMIT = /^(?=.{7})\d+e\d+$/;
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i;
/** `0700`, `0x1F` and `+4420` are codes more often than quantities. `.5` is a quantity. */
const CODE = /^(\+\d+$|[-+]?0[\dxo])/;

/** What someone meant by typing `text`, which a parser read as `value`. */
export function asTyped(value: Scalar, text: string): Json {
  if (typeof value === 'number' && (!Number.isFinite(value) || isLongInteger(text) || COMMIT.test(text))) return text;
  if (typeof value === 'number' && /^0[xo]/.test(text) && !Number.isSafeInteger(value)) return text;
  return text === String(value) || text === '' || text === '~' ? value : new Spelled(value, text);
}

export function unspelled<T>(value: T | Spelled): T | Scalar {
  return value instanceof Spelled ? value.value : value;
}

/** A value as a script or a prompt gets it: itself if it is text, a scalar as it was typed, and otherwise JSON. */
export function textOf(value: Json): string {
  if (value instanceof Spelled) return value.text;
  return typeof value === 'string' ? value : spelledJson(value);
}

/** As `JSON.stringify`, but with each number as it was typed. A code that JSON has no number for is quoted. */
export function spelledJson(value: Json, indent = ''): string {
  if (spellingsIn(value).length === 0) return JSON.stringify(value, null, indent);
  if (value instanceof Spelled) {
    if (JSON_NUMBER.test(value.text)) return value.text;
    return JSON.stringify(CODE.test(value.text) ? value.text : value.value);
  }
  const isList = Array.isArray(value);
  const members = Object.entries(value as object).map(
    ([key, inner]) => `${isList ? '' : `${JSON.stringify(key)}:${indent && ' '}`}${spelledJson(inner, indent)}`,
  );
  const body = indent ? `${`\n${members.join(',\n')}`.replaceAll('\n', `\n${indent}`)}\n` : members.join(',');
  return isList ? `[${body}]` : `{${body}}`;
}

/** JSON that has each scalar as its value, and lists the spellings beside them. */
export function encodeWithSpellings(fields: object): string {
  const spellings = spellingsIn(fields);
  return JSON.stringify(spellings.length > 0 ? { ...fields, spellings } : fields);
}

export function decodeWithSpellings<T>(json: string): T {
  type Container = Record<Path[number], unknown>;
  const { spellings = [], ...fields }: Container & { spellings?: Spellings } = JSON.parse(json);
  for (const [path, text] of spellings) {
    const owner = path.slice(0, -1).reduce<Container>((inner, key) => inner[key] as Container, fields);
    const key = path.at(-1) as Path[number];
    owner[key] = new Spelled(owner[key] as Scalar, text);
  }
  return fields as T;
}

function spellingsIn(value: unknown, path: Path = [], found: Spellings = []): Spellings {
  if (value instanceof Spelled) found.push([path, value.text]);
  else if (typeof value === 'object' && value !== null) {
    for (const [key, inner] of Array.isArray(value) ? value.entries() : Object.entries(value))
      if (typeof inner === 'object') spellingsIn(inner, [...path, key], found);
  }
  return found;
}

/** Gives each scalar of a value the spelling that it has at the same place in `typed`. */
export function spellLike(value: Json, typed: unknown): Json {
  if (typed instanceof Spelled) return typed.value === value ? typed : value;
  if (Array.isArray(value) && Array.isArray(typed)) return value.map((item, index) => spellLike(item, typed[index]));
  return isObject(value) && isObject(typed) ? mapValues(value, (inner, key) => spellLike(inner, typed[key])) : value;
}
