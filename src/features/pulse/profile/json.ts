import { isObject, type Json, type JsonObject, tryParseJson } from '../../../core/json/json.ts';
import { LIMITS } from '../../../core/limits.ts';
import { errorPayload } from './errors.ts';
import type { Mask, Shape } from './profile.ts';
import { keptName, Tally } from './tally.ts';
import { isDataKey, typeOfString } from './values.ts';

const MAX_DEPTH = 8;
/** So many keys of one type are entries, not fields. */
const MANY_KEYS = 60;
const BROKEN_LINES = 0.1;
/** Lists that are best when they are empty. */
const PROBLEMS = /error|warning|fail|skip|problem|issue|alert|violation|missing|reject/i;
const MAY_BE_JSON = /^\s*[[{/]/;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{},]/g;
const LENIENT = /"[^"\\]*(?:\\.[^"\\]*)*"?|\/\/.*|,(?=\s*[\]}])|-?\b(?:NaN|Infinity)\b/g;

const ROOT_VALUE = '(value)';

/** Reads JSON as people and other languages write it too: with comments, last commas or `NaN`. */
export function parseLeniently(text: string): Json | undefined {
  const strict = tryParseJson(text, 'rounded');
  if (strict !== undefined) return strict;
  if (!MAY_BE_JSON.test(text)) return undefined;
  const mended = text.replace(LENIENT, (token) => (token[0] === '"' ? token : /^[,/]/.test(token) ? '' : 'null'));
  return tryParseJson(mended, 'rounded');
}

/** Reads JSON Lines, of which a few may be cut or broken. Undefined if it is something else. */
export function parseLines(text: string): Json[] | undefined {
  if (!/^\s*[[{/#]/.test(text)) return undefined;
  const lines = text.split('\n').filter((line) => !/^\s*(?:$|\/\/|#)/.test(line));
  if (!/^\s*[[{]/.test(lines[0] ?? '')) return undefined;
  const records: Json[] = [];
  let broken = 0;
  for (const line of lines) {
    const record = parseLeniently(line);
    if (record !== undefined) records.push(record);
    else if (records.length === 0 || ++broken > lines.length * BROKEN_LINES) return undefined;
  }
  return records;
}

/** Reads the start of a document: up to the last whole record, with its open brackets closed. */
export function parseStart(text: string): Json | undefined {
  const open: string[] = [];
  let cut = { at: 0, closing: '', depth: Infinity };
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === '{' || token === '[') open.push(token === '{' ? '}' : ']');
    else if (token === '}' || token === ']') open.pop();
    else if (token === ',' && open.length <= MAX_DEPTH && (open.length <= cut.depth || cut.at < text.length / 2))
      cut = { at: index, closing: open.toReversed().join(''), depth: open.length };
  }
  return tryParseJson(text.slice(0, cut.at) + cut.closing, 'rounded');
}

export function shapeOfJson(value: Json, mask: Mask): Shape {
  const walk = new Walk();
  const records = Array.isArray(value) ? value : [value];
  for (const record of records) walk.record(record);
  const lists = isObject(value) ? listsIn(value, '', 0).slice(0, LIMITS.profiledFields) : [];
  const isBlank = value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0);
  const error = errorPayload(records.length === 1 ? (records[0] as Json) : null);
  return {
    rows: lists.length > 0 ? Math.max(...lists.map(([, length]) => length)) : isBlank ? 0 : records.length,
    fields: [...walk.tallies.values()].map((tally) => tally.field(walk.rowsOf(tally), mask)),
    isEmpty: isBlank || (lists.length > 0 && lists.every(([, length]) => length === 0)),
    ...(lists.length > 0 && { lists: lists.map(([name, length]): [string, number] => [keptName(name, mask), length]) }),
    ...(walk.isPartial && { isPartial: true }),
    ...(error !== undefined && { error }),
  };
}

/** Finds the records of an object, under whatever key they are. */
function listsIn(object: JsonObject, parent: string, depth: number): [string, number][] {
  if (isMap(object)) return [[parent, Object.keys(object).length]];
  return Object.entries(object).flatMap(([key, inner]): [string, number][] => {
    if (PROBLEMS.test(key)) return [];
    const path = pathOf(parent, isDataKey(key) ? '*' : key);
    if (Array.isArray(inner)) return [[path, inner.length]];
    return isObject(inner) && depth < MAX_DEPTH ? listsIn(inner, path, depth + 1) : [];
  });
}

/** An object whose keys are data, and so come and go: ids, dates, or the names of like records. */
function isMap(object: JsonObject): boolean {
  const keys = Object.keys(object);
  const [first = ''] = keys;
  if (keys.length === 0) return false;
  if (isDataKey(first) && keys.every(isDataKey)) return true;
  const model = object[first];
  if (keys.length >= MANY_KEYS) return keys.every((key) => typeof object[key] === typeof model);
  if (keys.length < 3 || !isObject(model)) return false;
  const layout = Object.keys(model).join();
  return Object.values(object).every((inner) => isObject(inner) && Object.keys(inner).join() === layout);
}

function pathOf(parent: string, key: string): string {
  return parent ? `${parent}.${key}` : key;
}

class Walk {
  readonly tallies = new Map<string, Tally>();
  isPartial = false;
  #records = 0;

  record(value: Json): void {
    if (isObject(value)) {
      this.#records++;
      this.#members(value, '', 0);
    } else if (value !== null) this.#add(ROOT_VALUE, '', value, 0);
  }

  rowsOf({ name, parent, present }: Tally): number {
    if (name === ROOT_VALUE || name === `${parent}[]` || name === pathOf(parent, '*')) return present;
    return parent ? (this.tallies.get(parent)?.types.object ?? present) : this.#records;
  }

  #members(object: JsonObject, parent: string, depth: number): void {
    const entries = Object.entries(object);
    const isKeyed = isMap(object);
    const isTally = (parent !== '' || entries.length > 3) && entries.every(([, inner]) => typeof inner === 'number');
    for (const [key, inner] of entries) {
      const tally = this.#add(pathOf(parent, isKeyed || isDataKey(key) ? '*' : key), parent, inner, depth);
      if (tally) tally.isDoubtful = isTally && tally.present === 1;
    }
  }

  #add(name: string, parent: string, value: Json, depth: number): Tally | undefined {
    let tally = this.tallies.get(name);
    if (!tally) {
      if (this.tallies.size >= LIMITS.profiledFields) {
        this.isPartial = true;
        return undefined;
      }
      tally = new Tally(name, parent);
      tally.isDoubtful = name === ROOT_VALUE;
      this.tallies.set(name, tally);
    }
    if (value === null) tally.add(undefined);
    else if (typeof value === 'string') tally.add(typeOfString(value.trim()), value);
    else if (typeof value !== 'object') tally.add(typeof value === 'number' ? 'number' : 'boolean', String(value));
    else if (Array.isArray(value)) {
      tally.add(value.length > 0 ? 'list' : undefined);
      if (depth < MAX_DEPTH) for (const item of value) this.#add(`${name}[]`, name, item, depth + 1);
    } else if (isObject(value)) {
      tally.add(Object.keys(value).length > 0 ? 'object' : undefined);
      if (depth < MAX_DEPTH) this.#members(value, name, depth + 1);
    }
    return tally;
  }
}
