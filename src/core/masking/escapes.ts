/** Bytes as a string with one character for each, so that regular expressions can read them. */
export type Bytes = string;

/** One thing that some text may stand for, and where that text ends. */
export interface Reading {
  bytes: Bytes;
  end: number;
}

/** What an entity such as `&eacute;` is read as. It matches any one character but a letter or digit of ASCII. */
export const ANY_SYMBOL = 'any symbol';

/** Enough for a backslash that has been escaped four times over. */
const MAX_READINGS = 20;
/** What may follow the first character of an escape that has not all arrived. */
const UNFINISHED = /[\w#;{}%&\\]{0,32}$/y;

const CONTROLS: Record<string, string> = {
  a: '\x07',
  b: '\b',
  e: '\x1b',
  E: '\x1b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};
const ENTITIES = new Map(Object.entries({ amp: '&', apos: "'", gt: '>', lt: '<', quot: '"' }));

/** What follows each character that starts an escape. An entity's `#` and `;` may be percent-encoded in turn. */
const ESCAPES: Record<string, RegExp> = {
  '%': /(?<hex>[\da-f]{2})|u(?<unit>[\da-f]{4})/iy,
  '\\': /x(?<hex>[\da-fA-F]{2})|u(?<unit>[\da-fA-F]{4})|(?:[ux]\{|U)(?<point>[\da-fA-F]{8}|[\da-fA-F]{1,6}(?=\}))\}?|(?<octal>[0-3][0-7]{2})|(?<control>[abeEfnrtv])|(?<symbol>[^\da-zA-Z])/y,
  '&': /(?:(?:#|%23)(?:x(?<point>[\da-f]{1,6})|(?<decimal>\d{1,7}))|(?<name>[a-z][a-z\d]{1,24}))(?:;|%3b)/iy,
};

export function toBytes(text: string): Bytes {
  return Buffer.from(text).toString('latin1');
}

export function startsEscape(character: string | undefined): boolean {
  return character === '%' || character === '\\' || character === '&';
}

/** Whether the text ends in what may be an escape at `at`, so that more text could change how it reads. */
export function isUnfinishedEscape(text: Bytes, at: number): boolean {
  UNFINISHED.lastIndex = at + 1;
  return text.length - at < 40 && startsEscape(text[at]) && UNFINISHED.test(text);
}

/**
 * Everything that the text at `at` may stand for: itself, or an escape of a URL, a programming language, a shell or
 * HTML. An escape that gives `%`, `\` or `&` may start another, which is how text that was encoded twice is read.
 */
export function readingsAt(text: Bytes, at: number): Reading[] {
  const readings: Reading[] = [{ bytes: text.charAt(at), end: at + 1 }];
  for (const { bytes, end } of readings) {
    if (!startsEscape(bytes) || readings.length > MAX_READINGS) continue;
    const pattern = ESCAPES[bytes] as RegExp;
    pattern.lastIndex = end;
    const groups = pattern.exec(text)?.groups;
    if (groups) readings.push(...decode(groups, text, pattern.lastIndex));
  }
  return readings;
}

function decode(groups: Record<string, string | undefined>, text: Bytes, end: number): Reading[] {
  const { hex, unit, point, octal, decimal, control, symbol, name } = groups;
  const plain = symbol ?? (control && CONTROLS[control]) ?? (name && (ENTITIES.get(name) ?? ANY_SYMBOL));
  if (plain) return [{ bytes: plain, end }];
  const code = Number.parseInt(hex ?? unit ?? point ?? octal ?? decimal ?? '', octal ? 8 : decimal ? 10 : 16);
  if (code < 0x80) return [{ bytes: String.fromCharCode(code), end }];
  // `\xe9` is a byte to a shell, and the character é to Python.
  if (code < 0x100)
    return [String.fromCharCode(code), toBytes(String.fromCharCode(code))].map((bytes) => ({ bytes, end }));
  if (code >= 0xd800 && code < 0xdc00) return withLowSurrogate(code, text, end);
  return code <= 0x10ffff ? [{ bytes: toBytes(String.fromCodePoint(code)), end }] : [];
}

function withLowSurrogate(high: number, text: Bytes, at: number): Reading[] {
  const [whole, low] = /^(?:\\{1,8}|%(?:25)?(?:5c%?)*)u(d[c-f][\da-f]{2})/i.exec(text.slice(at, at + 24)) ?? [];
  if (!whole || !low) return [];
  return [{ bytes: toBytes(String.fromCharCode(high, Number.parseInt(low, 16))), end: at + whole.length }];
}
