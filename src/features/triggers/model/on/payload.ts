import { isObject, type Json, type JsonObject, mapValues } from '../../../../core/json/json.ts';
import type { Masker } from '../../../../core/masking/mask.ts';

/** Fields that carry the sender's own credentials, whose values this project does not know. */
const CREDENTIAL_FIELD = /(token|secret|password|api[_-]?key|authorization|^response_url)$/i;

/** An event's payload as it is stored. `masked` has the path of each value in which something was masked. */
export interface StoredPayload {
  event: JsonObject;
  masked: string[][];
}

export function maskPayload(event: JsonObject, masker: Masker): StoredPayload {
  const masked: string[][] = [];
  const mask = (value: Json, path: string[]): Json => {
    if (Array.isArray(value)) return value.map((item, index) => mask(item, [...path, String(index)]));
    if (isObject(value) && Object.keys(value).every((key) => masker.text(key) === key))
      return mapValues(value, (inner, key) => mask(inner, [...path, key]));
    const isCredential = typeof value === 'string' && value !== '' && CREDENTIAL_FIELD.test(path.at(-1) ?? '');
    const shown = isCredential ? '***' : masker.value(value);
    if (shown !== value) masked.push(path);
    return shown;
  };
  return { event: mask(event, []) as JsonObject, masked };
}

/** The first masked value that reading some paths would reach, if there is one. */
export function maskedPathAmong({ masked }: StoredPayload, paths: string[][]): string[] | undefined {
  return masked.find((one) => paths.some((path) => one.slice(0, path.length).every((key, at) => key === path[at])));
}
