import { isObject, type Json, type JsonObject, tryParseJson } from '../../../../core/json/json.ts';
import { isDataKey, typeOfString } from '../../../../core/tables/cell-types.ts';
import { PULSE_LIMITS } from '../../model/limits.ts';
import type { Mask, Shape } from '../profile.ts';
import { summarizeTables } from '../statistics/summarize-table.ts';
import { errorPayload } from './errors.ts';
import { FieldCounter, maskedName } from './field-counter.ts';
import { isMap, MAX_DEPTH, PROBLEMS, pathOf } from './json-paths.ts';
import { recordsOfJson } from './json-records.ts';

/** Text still counts as JSON Lines if up to this share of its lines cannot be parsed. */
const BROKEN_LINES = 0.1;
const MAY_BE_JSON = /^\s*[[{/]/;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{},]/g;
const LENIENT = /"[^"\\]*(?:\\.[^"\\]*)*"?|\/\/.*|,(?=\s*[\]}])|-?\b(?:NaN|Infinity)\b/g;

const ROOT_VALUE = '(value)';

/** Reads JSON as people and other languages write it too: with comments, last commas or `NaN`. */
export function parseLeniently(text: string): Json | undefined {
  const strict = tryParseJson(text, 'rounded');
  if (strict !== undefined) return strict;
  if (!MAY_BE_JSON.test(text)) return undefined;
  const repaired = text.replace(LENIENT, (token) => (token[0] === '"' ? token : /^[,/]/.test(token) ? '' : 'null'));
  return tryParseJson(repaired, 'rounded');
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
  const lists = isObject(value) ? listsIn(value, '', 0).slice(0, PULSE_LIMITS.profiledFields) : [];
  const isBlank = value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0);
  const error = errorPayload(records.length === 1 ? (records[0] as Json) : null);
  return {
    rows: lists.length > 0 ? Math.max(...lists.map(([, length]) => length)) : isBlank ? 0 : records.length,
    fields: [...walk.counters.values()].map((counter) => counter.field(walk.rowsOf(counter), mask)),
    isEmpty: isBlank || (lists.length > 0 && lists.every(([, length]) => length === 0)),
    ...(lists.length > 0 && {
      lists: lists.map(([name, length]): [string, number] => [maskedName(name, mask), length]),
    }),
    tables: summarizeTables(recordsOfJson(value)),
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

class Walk {
  readonly counters = new Map<string, FieldCounter>();
  isPartial = false;
  #records = 0;

  record(value: Json): void {
    if (isObject(value)) {
      this.#records++;
      this.#members(value, '', 0);
    } else if (value !== null) this.#add(ROOT_VALUE, '', value, 0);
  }

  rowsOf({ name, parent, present }: FieldCounter): number {
    if (name === ROOT_VALUE || name === `${parent}[]` || name === pathOf(parent, '*')) return present;
    return parent ? (this.counters.get(parent)?.types.object ?? present) : this.#records;
  }

  #members(object: JsonObject, parent: string, depth: number): void {
    const entries = Object.entries(object);
    const isKeyed = isMap(object);
    const isTally = (parent !== '' || entries.length > 3) && entries.every(([, inner]) => typeof inner === 'number');
    for (const [key, inner] of entries) {
      const counter = this.#add(pathOf(parent, isKeyed || isDataKey(key) ? '*' : key), parent, inner, depth);
      if (counter) counter.isDoubtful = isTally && counter.present === 1;
    }
  }

  #add(name: string, parent: string, value: Json, depth: number): FieldCounter | undefined {
    let counter = this.counters.get(name);
    if (!counter) {
      if (this.counters.size >= PULSE_LIMITS.profiledFields) {
        this.isPartial = true;
        return undefined;
      }
      counter = new FieldCounter(name, parent);
      counter.isDoubtful = name === ROOT_VALUE;
      this.counters.set(name, counter);
    }
    if (value === null) counter.add(undefined);
    else if (typeof value === 'string') counter.add(typeOfString(value.trim()), value);
    else if (typeof value !== 'object') counter.add(typeof value === 'number' ? 'number' : 'boolean', String(value));
    else if (Array.isArray(value)) {
      counter.add(value.length > 0 ? 'list' : undefined);
      if (depth < MAX_DEPTH) for (const item of value) this.#add(`${name}[]`, name, item, depth + 1);
    } else if (isObject(value)) {
      counter.add(Object.keys(value).length > 0 ? 'object' : undefined);
      if (depth < MAX_DEPTH) this.#members(value, name, depth + 1);
    }
    return counter;
  }
}
