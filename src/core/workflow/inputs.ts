import { parseDocument } from 'yaml';
import { CountersignError } from '../errors.ts';
import { isLongInteger, type Json, type JsonObject, mapValues, tryParseJson, typeName } from '../json/json.ts';
import { jsonFault } from '../json/json-fault.ts';
import { copySpellings, scalarFromSource, textOf, unspelled } from '../json/spelling.ts';
import { suggest, truncate } from '../text/words.ts';
import { readScalars } from '../yaml/yaml-scalars.ts';
import type { Input, Workflow } from './workflow.ts';

const EXAMPLES: Record<Input['type'], string> = {
  string: 'text',
  number: '12.5',
  boolean: 'true',
  array: `'["a", "b"]'`,
  object: `'{"a": 1}'`,
};

export function typeOf(given: Json | undefined): Input['type'] | undefined {
  const value = unspelled(given);
  if (value === undefined || value === null) return undefined;
  return Array.isArray(value) ? 'array' : (typeof value as Input['type']);
}

export function fitsType(value: Json, type: Input['type']): boolean {
  return typeOf(value) === type && (typeof value !== 'number' || Number.isFinite(value));
}

/** A number or a boolean that a workflow gives to a `string` input is the text that was typed, as `1.10` is. */
export function asDeclared(value: Json, input: Input | undefined): Json {
  const type = typeOf(value);
  return input?.type === 'string' && (type === 'number' || type === 'boolean') ? textOf(value) : value;
}

export function inputsAsDeclared(given: JsonObject, declared: Workflow['inputs']): JsonObject {
  return mapValues(given, (value, name) => asDeclared(value, declared[name]));
}

/** Reads values typed on a command line. One that does not read as its type stays text, for `resolveInputs` to refuse. */
export function readTypedInputs(workflow: Workflow, typed: Record<string, string>): JsonObject {
  return mapValues(typed, (text, name) => readAsType(text, workflow.inputs[name]?.type));
}

export function readAsType(text: string, type: Input['type'] | undefined): Json {
  if (type === 'string' || isLongInteger(text.trim())) return text;
  if (type === 'number' && /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i.test(text))
    return scalarFromSource(Number(text), text.trim());
  if (type === 'boolean') return tryParseJson(text.toLowerCase()) ?? text;
  const value = tryParseJson(text) ?? text;
  return typeof value === 'object' ? copySpellings(value, readScalars(parseDocument(text)).spelled) : value;
}

/** The inputs of a run, defaults filled in. Refuses, naming them all, any that are unknown, missing or mistyped. */
export function resolveInputs(workflow: Workflow, given: JsonObject): JsonObject {
  const faults = Object.keys(given)
    .filter((name) => !Object.hasOwn(workflow.inputs, name))
    .map((name) => `"${workflow.name}" has no input "${name}". ${suggest(name, Object.keys(workflow.inputs))}`);
  const values = mapValues(workflow.inputs, ({ type, default: fallback }, name) => {
    const value = Object.hasOwn(given, name) ? given[name] : fallback;
    const example = `such as ${name}=${EXAMPLES[type]}`;
    if (value === undefined) faults.push(`The input "${name}" is required. Give a value, ${example}.`);
    else if (type === 'number' && typeof value === 'string' && isLongInteger(value.trim())) {
      faults.push(`The input "${name}" is too long for a number to hold exactly. Give it the type string.`);
    } else if (
      (type === 'array' || type === 'object') &&
      typeof value === 'string' &&
      tryParseJson(value) === undefined
    ) {
      const problem = `The input "${name}" has the type ${type}, but ${truncate(value, 60) || 'empty text'} is not valid JSON`;
      faults.push(`${problem}: ${jsonFault(value)}. Give a value ${example}.`);
    } else if (!fitsType(value, type)) {
      const found = `${typeName(value)} (${truncate(JSON.stringify(value), 60)})`;
      faults.push(`The input "${name}" has the type ${type}, but was given ${found}. Give a value ${example}.`);
    }
    return value ?? null;
  });
  if (faults.length > 0) throw new CountersignError('usage', faults.join('\n'), { code: 'bad_input' });
  return values;
}
