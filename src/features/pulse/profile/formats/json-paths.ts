import { isObject, type JsonObject } from '../../../../core/json/json.ts';
import { isDataKey } from '../../../../core/tables/cell-types.ts';

export const MAX_DEPTH = 8;
/** An object with this many keys of one type is a map of entries, and its keys are not fields. */
const MANY_KEYS = 60;
/** Lists with names like these report problems, so an empty one is good news. */
export const PROBLEMS = /error|warning|fail|skip|problem|issue|alert|violation|missing|reject/i;

/** An object whose keys are data, and so come and go: ids, dates, or the names of like records. */
export function isMap(object: JsonObject): boolean {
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

export function pathOf(parent: string, key: string): string {
  return parent ? `${parent}.${key}` : key;
}
