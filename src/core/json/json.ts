export type Json = null | boolean | number | string | Spelled | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/**
 * A scalar whose source text differs from its JSON form, such as `1.10` or `0700`. Expressions and the store use its
 * `value`, while scripts and prompts get its original `text`.
 */
export class Spelled {
  readonly value: number | boolean | null;
  readonly text: string;

  constructor(value: Spelled['value'], text: string) {
    this.value = value;
    this.text = text;
  }

  toJSON(): Spelled['value'] {
    return this.value;
  }

  toString(): string {
    return this.text;
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Spelled);
}

/**
 * How to parse an integer that is too long for a double. With `text` it becomes a string, so a 64-bit id is not
 * rounded.
 */
export type LongIntegers = 'text' | 'rounded';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

export function isLongInteger(digits: string): boolean {
  return /^[-+]?\d{16,}$/.test(digits) && !Number.isSafeInteger(Number(digits));
}

export function parseJson(text: string, long: LongIntegers = 'text'): Json {
  const value = JSON.parse(text) as Json;
  if (long === 'rounded' || !/\d{16}/.test(text)) return value;
  const quoted = text.replace(STRING_OR_NUMBER, (token) => (isLongInteger(token) ? `"${token}"` : token));
  return quoted === text ? value : JSON.parse(quoted);
}

/** Parses JSON that may start with a BOM. Returns undefined if the text is not JSON. */
export function tryParseJson(text: string, long?: LongIntegers): Json | undefined {
  try {
    return parseJson(text.replace(/^\uFEFF/, ''), long);
  } catch {
    return undefined;
  }
}

export function mapValues<A, B>(record: Record<string, A>, map: (value: A, key: string) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

/** A replacer for `JSON.stringify` that sorts keys, so that equal values give equal text. */
export function sortKeys(_: string, value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

/** JSON text that is the same for equal values, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, sortKeys) ?? '';
}

/** A value's type, as an error message names it. */
export function typeName(value: unknown): string {
  if (value instanceof Spelled) return typeName(value.value);
  if (value === null || value === undefined) return 'nothing';
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'object') return 'a map';
  return typeof value === 'string' ? 'text' : `a ${typeof value}`;
}

export function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeperThan(inner, depth - 1));
}
