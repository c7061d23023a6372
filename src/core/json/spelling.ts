import { isLongInteger, isObject, type Json, type JsonObject, mapValues, Spelled, sortKeys } from './json.ts';

type Scalar = Spelled['value'];
type Path = (string | number)[];

/** The path and the source text of each `Spelled` scalar in a value. */
type Spellings = [path: Path, text: string][];

/** A short commit hash such as `1234e56`, which a parser would read as a number with an exponent. */
const COMMIT = /^(?=.{7})\d+e\d+$/;
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i;
/** `0700`, `0x1F` and `+4420` are codes more often than quantities. `.5` is a quantity. */
const CODE = /^(\+\d+$|[-+]?0[\dxo])/;

/** The value to use for a scalar that was written as `text` and parsed as `value`. No digit of the text is lost. */
export function scalarFromSource(value: Scalar, text: string): Json {
  if (typeof value === 'number' && (!Number.isFinite(value) || isLongInteger(text) || COMMIT.test(text))) return text;
  if (typeof value === 'number' && /^0[xo]/.test(text) && !Number.isSafeInteger(value)) return text;
  return text === String(value) || text === '' || text === '~' ? value : new Spelled(value, text);
}

export function unspelled<T>(value: T | Spelled): T | Scalar {
  return value instanceof Spelled ? value.value : value;
}

/** The text that a script or a prompt gets for a value: a string or a scalar as it was written, and otherwise JSON. */
export function textOf(value: Json): string {
  if (value instanceof Spelled) return value.text;
  return typeof value === 'string' ? value : spelledJson(value);
}

/**
 * Like `JSON.stringify`, but each number keeps its source text. A code such as `0700` is not a JSON number, so it is
 * quoted.
 */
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

/** Like `spelledJson`, with the keys in order. Two values give the same text only if a script would get the same from them. */
export function comparableJson(value: Json, indent = ''): string {
  const sorted = (inner: Json): Json => {
    if (Array.isArray(inner)) return inner.map(sorted);
    return isObject(inner) ? mapValues(sortKeys('', inner) as JsonObject, sorted) : inner;
  };
  return spelledJson(sorted(value), indent);
}

/**
 * Encodes fields as plain JSON, with an extra `spellings` key that records the source text of each `Spelled` scalar.
 */
export function encodeWithSpellings(fields: object): string {
  const spellings = spellingsIn(fields);
  return JSON.stringify(spellings.length > 0 ? { ...fields, spellings } : fields);
}

export function decodeWithSpellings<T>(json: string): T {
  type Container = Record<Path[number], unknown>;
  const parsed: Container & { spellings?: Spellings } = JSON.parse(json);
  if (!parsed.spellings) return parsed as T;
  const { spellings, ...fields } = parsed;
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

/** Copies the spellings from `typed` to the equal scalars at the same paths in `value`. */
export function copySpellings(value: Json, typed: unknown): Json {
  if (typed instanceof Spelled) return typed.value === value ? typed : value;
  if (Array.isArray(value) && Array.isArray(typed))
    return value.map((item, index) => copySpellings(item, typed[index]));
  return isObject(value) && isObject(typed)
    ? mapValues(value, (inner, key) => copySpellings(inner, typed[key]))
    : value;
}
