import { isObject, type Json } from '../../../../core/json/json.ts';
import { isDataKey } from '../../../../core/tables/cell-types.ts';
import { PULSE_LIMITS } from '../../model/limits.ts';
import type { Cell, Records } from '../statistics/table-summary.ts';
import { isMap, MAX_DEPTH, PROBLEMS, pathOf } from './json-paths.ts';

/** A list of up to this many numbers inside a record, such as coordinates, has one meaning for each position. */
const LONGEST_TUPLE = 4;
const LONGEST_ROW = 100;

interface List {
  places: Map<string, number>;
  rows: Cell[][];
}

/**
 * Flattens a document into tables: one for each list or map at any depth, and one with a single row for the values
 * outside them. Columns are named by their whole path, as fields are.
 */
export function recordsOfJson(document: Json): Records[] {
  const lists = new Map<string, List>();

  const listAt = (path: string): List | undefined => {
    if (!lists.has(path) && lists.size < PULSE_LIMITS.profiledFields) lists.set(path, { places: new Map(), rows: [] });
    return lists.get(path);
  };

  const addRow = (list: List | undefined, record: Json, path: string, depth: number, key?: string): void => {
    if (!list) return;
    const row: Cell[] = [];
    list.rows.push(row);
    const setCell = (column: string, cell: Cell): void => {
      const place = list.places.get(column) ?? list.places.size;
      if (place >= PULSE_LIMITS.measuredColumns) return;
      list.places.set(column, place);
      row[place] = cell;
    };
    const visit = (value: Json, at: string, level: number): void => {
      if (level > MAX_DEPTH) return;
      if (Array.isArray(value)) {
        if (depth > 0 && isTuple(value, value === record))
          for (const [place, item] of value.entries()) visit(item, `${at}[${place}]`, level + 1);
        else {
          const items = listAt(at);
          for (const item of value) addRow(items, item, `${at}[]`, level + 1);
        }
      } else if (!isObject(value)) setCell(at || '(value)', cellOf(value));
      else if (isMap(value))
        for (const [name, item] of Object.entries(value)) addRow(listAt(at), item, pathOf(at, '*'), level + 1, name);
      else
        for (const [name, inner] of Object.entries(value))
          if (!isDataKey(name) && !(Array.isArray(inner) && PROBLEMS.test(name)))
            visit(inner, pathOf(at, name), level + 1);
    };
    if (key !== undefined) setCell(`${path} key`, key);
    visit(record, path, depth);
  };

  if (Array.isArray(document)) for (const record of document) addRow(listAt(''), record, '', 1);
  else if (isObject(document) && isMap(document))
    for (const [key, record] of Object.entries(document)) addRow(listAt(''), record, '*', 1, key);
  else addRow(listAt(''), document, '', 0);
  return [...lists].map(([name, { places, rows }]) => ({ name, columns: [...places.keys()], rows }));
}

function isTuple(list: Json[], isRecord: boolean): boolean {
  if (isRecord) return list.length <= LONGEST_ROW && !list.some(isObject);
  return list.length > 1 && list.length <= LONGEST_TUPLE && list.every((item) => typeof item === 'number');
}

function cellOf(value: Json): Cell {
  return value === null || typeof value === 'number' ? value : String(value);
}
