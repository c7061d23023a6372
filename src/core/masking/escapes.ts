/** Bytes as a string with one character for each, so that regular expressions can read them. */
export type Bytes = string;

/** One way to decode the text at some position: the bytes that it decodes to, and where the encoded form ends. */
export interface Decoding {
  bytes: Bytes;
  end: number;
}

/** What a named entity such as `&eacute;` decodes to. It matches any one character except an ASCII letter or digit. */
export const ANY_SYMBOL = 'any symbol';

/** Enough for a backslash that has been escaped four times over. */
const MAX_DECODINGS = 20;
const MAX_ESCAPE_BYTES = 40;
/** The characters that an escape is made of. */
const UNFINISHED = /^[\w#;{}%&\\]*$/;

const CONTROLS = new Map(
  Object.entries({ a: '\x07', b: '\b', e: '\x1b', E: '\x1b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' }),
);
/** The value of each byte as a hex digit, or NaN. */
const DIGITS = Array.from({ length: 256 }, (_, code) => Number.parseInt(String.fromCharCode(code), 16));
const ENTITIES = new Map(Object.entries({ amp: '&', apos: "'", gt: '>', lt: '<', quot: '"' }));

/** What may follow a backslash or an ampersand. An entity's `#` and `;` may be percent-encoded in turn. */
const CODE_POINT = /[ux]\{([\da-fA-F]{1,6})\}|U([\da-fA-F]{8})/y;
const ENTITY = /(?:(?:#|%23)(?:x([\da-f]{1,6})|(\d{1,7}))|([a-z][a-z\d]{1,24}))(?:;|%3b)/iy;

export function toBytes(text: string): Bytes {
  return Buffer.from(text).toString('latin1');
}

export function startsEscape(character: string | undefined): boolean {
  return character === '%' || character === '\\' || character === '&';
}

/**
 * Whether an escape that starts at `at` may be cut off by the end of the text, so that more text could change its
 * meaning.
 */
export function isUnfinishedEscape(text: Bytes, at: number): boolean {
  if (text.length - at > MAX_ESCAPE_BYTES || !startsEscape(text[at])) return false;
  return UNFINISHED.test(text.slice(at));
}

/**
 * Every way to decode the text at `at`: as itself, or as an escape of a URL, a programming language, a shell or HTML.
 * An escape that decodes to `%`, `\` or `&` may start another one, which handles text that was encoded twice.
 */
export function decodingsAt(text: Bytes, at: number): Decoding[] {
  const decodings: Decoding[] = [{ bytes: text.charAt(at), end: at + 1 }];
  for (let index = 0; index < decodings.length && index < MAX_DECODINGS; index++) {
    const { bytes, end } = decodings[index] as Decoding;
    if (!startsEscape(bytes)) continue;
    const decode = bytes === '%' ? afterPercent : bytes === '&' ? afterAmpersand : afterBackslash;
    for (const decoding of decode(text, end)) decodings.push(decoding);
  }
  return decodings;
}

export function isAlphanumeric(character: string): boolean {
  const code = character.charCodeAt(0);
  return (code >= 0x30 && code <= 0x39) || ((code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a);
}

function afterPercent(text: Bytes, at: number): Decoding[] {
  return text[at] === 'u' ? inDigits(text, at + 1, 4, 16) : inDigits(text, at, 2, 16);
}

function afterBackslash(text: Bytes, at: number): Decoding[] {
  const first = text[at];
  if (first === undefined) return [];
  const plain = isAlphanumeric(first) ? CONTROLS.get(first) : first;
  if (plain) return [{ bytes: plain, end: at + 1 }];
  if (first !== 'U' && text[at + 1] !== '{')
    return first === 'x' || first === 'u'
      ? inDigits(text, at + 1, first === 'x' ? 2 : 4, 16)
      : inDigits(text, at, 3, 8);
  CODE_POINT.lastIndex = at;
  const [, short, digits = short] = CODE_POINT.exec(text) ?? [];
  return digits ? ofCode(Number.parseInt(digits, 16), text, CODE_POINT.lastIndex) : [];
}

function afterAmpersand(text: Bytes, at: number): Decoding[] {
  ENTITY.lastIndex = at;
  const found = ENTITY.exec(text);
  if (!found) return [];
  const [, hex, decimal, name] = found;
  const end = ENTITY.lastIndex;
  if (name) return [{ bytes: ENTITIES.get(name) ?? ANY_SYMBOL, end }];
  return ofCode(hex ? Number.parseInt(hex, 16) : Number(decimal), text, end);
}

function inDigits(text: Bytes, at: number, count: number, radix: number): Decoding[] {
  let code = 0;
  for (let index = at; index < at + count; index++) {
    const digit = DIGITS[text.charCodeAt(index)] ?? radix;
    if (Number.isNaN(digit) || digit >= radix) return [];
    code = code * radix + digit;
  }
  return ofCode(code, text, at + count);
}

function ofCode(code: number, text: Bytes, end: number): Decoding[] {
  if (code >= 0xd800 && code < 0xdc00) return withLowSurrogate(code, text, end);
  if (code > 0xff) return code <= 0x10ffff ? [{ bytes: toBytes(String.fromCodePoint(code)), end }] : [];
  const byte = { bytes: String.fromCharCode(code), end };
  // `\xe9` is a byte to a shell, and the character é to Python.
  return code < 0x80 ? [byte] : [byte, { bytes: String.fromCharCode(0xc0 | (code >> 6), 0x80 | (code & 0x3f)), end }];
}

function withLowSurrogate(high: number, text: Bytes, at: number): Decoding[] {
  const [whole, low] = /^(?:\\{1,8}|%(?:25)?(?:5c%?)*)u(d[c-f][\da-f]{2})/i.exec(text.slice(at, at + 24)) ?? [];
  if (!whole || !low) return [];
  return [{ bytes: toBytes(String.fromCharCode(high, Number.parseInt(low, 16))), end: at + whole.length }];
}
