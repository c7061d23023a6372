import { randomUUID } from 'node:crypto';
import { LIMITS } from '../limits.ts';
import { type Json, tryParseJson } from './json.ts';
import { scalarFromSource } from './spelling.ts';

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*|[[\]{}]/g;

/**
 * Parses JSON so that each number keeps its spelling, and a long id all its digits. Throws a `SyntaxError` if it is
 * not JSON, and a `RangeError` if it is too deep.
 */
export function parseSpelledJson(json: string): Json {
  const text = json.replace(/^\uFEFF/, '');
  const plain: Json = JSON.parse(text);
  const marker = randomUUID();
  let depth = 0;
  const marked = text.replace(TOKEN, (token) => {
    if (token === '[' || token === '{') depth++;
    if (token === ']' || token === '}') depth--;
    if (depth > LIMITS.yamlDepth) throw new RangeError(`is nested more than ${LIMITS.yamlDepth} deep`);
    const number = /^[-\d]/.test(token) ? Number(token) : undefined;
    return number === undefined || scalarFromSource(number, token) === number ? token : `"${marker}${token}"`;
  });
  if (marked === text) return plain;
  return JSON.parse(marked, (_, value) => {
    const token = typeof value === 'string' && value.startsWith(marker) && value.slice(marker.length);
    return token ? scalarFromSource(Number(token), token) : value;
  });
}

/** Undefined if the text is not JSON. JSON that is too deep is returned without its spellings, for the caller to refuse. */
export function tryParseSpelledJson(text: string): Json | undefined {
  try {
    return parseSpelledJson(text);
  } catch {
    return tryParseJson(text);
  }
}
