import * as z from 'zod/mini';
import { isObject, typeName } from '../json/json.ts';
import { suggest } from '../text/words.ts';
import { suggestKey } from './other-runners.ts';
import type { Complaint, Place, YamlFile } from './yaml-file.ts';

type Issue = z.core.$ZodIssue;

export const ANCHOR_KEY = /^x-/;

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map of keys and values',
  record: 'a map of keys and values',
};

/** The words that YAML 1.1, and many people, use for true and false. */
const FLAG_WORDS = new Map([
  ...['true', 'yes', 'on'].map((word) => [word, true] as const),
  ...['false', 'no', 'off'].map((word) => [word, false] as const),
]);

/**
 * Checks a whole file. A section whose entries are all commented out means the same as no section, and a key that
 * starts with `x-` is only a place for anchors.
 */
export function parseFile<S extends z.ZodMiniObject>(file: YamlFile, schema: S): z.output<S> | undefined {
  if (file.data === undefined) return undefined;
  const data = file.data ?? {};
  const isUsed = ([key, value]: [string, unknown]): boolean => value !== null && !ANCHOR_KEY.test(key);
  return parseShape(file, [], schema, isObject(data) ? Object.fromEntries(Object.entries(data).filter(isUsed)) : data);
}

/**
 * Checks one map of a YAML file against its schema, and reports each mismatch to the file. Returns the map without its
 * invalid keys, so that the rest can be checked in the same pass. Returns undefined if a required key is invalid.
 */
export function parseShape<S extends z.ZodMiniObject>(
  file: YamlFile,
  at: Place,
  schema: S,
  raw: unknown,
): z.output<S> | undefined {
  const clean = schema.safeParse(raw, { jitless: true });
  if (clean.success) return clean.data;

  const value = structuredClone(raw);
  const parse = () => schema.safeParse(value, { jitless: true, reportInput: true });
  for (const issue of narrowUnions(parse().error?.issues ?? [])) retype(file, at, value, issue);
  for (const issue of narrowUnions(parse().error?.issues ?? [])) {
    for (const complaint of explain(issue, schema)) {
      file.report({ ...complaint, at: [...at, ...complaint.at] });
      if (isObject(value)) delete value[String(complaint.at[0])];
    }
  }
  return parse().data;
}

/** What is wrong with a value that comes from no file, such as a request's body. */
export function complaintsOf(schema: z.ZodMiniObject, value: unknown): Complaint[] {
  const { error } = schema.safeParse(value, { jitless: true, reportInput: true });
  return narrowUnions(error?.issues ?? []).flatMap((issue) => explain(issue, schema));
}

/**
 * Converts a scalar to the type that its key expects, if the meaning is clear: `run: true`, `once: yes`, `retry: "3"`.
 */
function retype(file: YamlFile, at: Place, value: unknown, issue: Issue): void {
  const path = issue.path as Place;
  const meant = meaningOf(issue, () => file.typed([...at, ...path]));
  const key = path.at(-1);
  if (meant === undefined || key === undefined) return;
  const owner = path.slice(0, -1).reduce((inner, part) => (inner as Record<string, unknown>)[part], value);
  (owner as Record<string, unknown>)[key] = meant;
}

function meaningOf(issue: Issue, typed: () => string | undefined): string | number | boolean | undefined {
  const { input } = issue;
  const wanted = expectedTypes(issue);
  if (typeof input === 'number' || typeof input === 'boolean')
    return wanted.includes('string') ? (typed() ?? String(input)) : undefined;
  if (typeof input !== 'string') return undefined;
  if (wanted.includes('boolean')) return FLAG_WORDS.get(input.toLowerCase());
  return wanted.includes('number') && /^-?\d{1,15}(\.\d+)?$/.test(input) ? Number(input) : undefined;
}

/** Narrows each failed union to the alternative that the author was plainly writing. */
function narrowUnions(issues: Issue[]): Issue[] {
  return issues.flatMap((issue) => {
    if (issue.code !== 'invalid_union') return [issue];
    const near = issue.errors.filter((errors) => !errors.some((e) => e.path.length === 0 && isWrongType(e)));
    const [nearest] = near.sort((a, b) => a.length - b.length);
    return nearest
      ? narrowUnions(nearest.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] })))
      : [issue];
  });
}

function isWrongType(issue: Issue): boolean {
  if (issue.code === 'invalid_value') return typeof issue.input !== typeof issue.values[0];
  return issue.code === 'invalid_type' && issue.expected !== 'int';
}

function expectedTypes(issue: Issue): string[] {
  if (issue.code === 'invalid_type') return [issue.expected];
  if (issue.code === 'invalid_value') return issue.values.map((value) => `"${String(value)}"`);
  if (issue.code !== 'invalid_union') return [];
  return issue.errors.flatMap((errors) => errors.filter((e) => e.path.length === 0).flatMap(expectedTypes));
}

function explain(issue: Issue, schema: z.ZodMiniObject): Complaint[] {
  const at = issue.path as Place;
  const key = at.findLast((part) => typeof part === 'string');
  const name = key === undefined ? 'This' : typeof at.at(-1) === 'number' ? `An item of "${key}"` : `"${key}"`;
  const complain = (rule: string, problem: string, fix = describe(schema, at)): Complaint[] => [
    { at, rule, problem, fix: fix ?? 'Correct it, or leave it out.' },
  ];

  if (issue.code === 'unrecognized_keys') {
    const known = schemasAt(schema, at).flatMap((inner) => Object.keys((inner as z.ZodMiniObject).shape ?? {}));
    const beside = Object.keys(issue.input ?? {}).find((given) => !issue.keys.includes(given));
    const conflicting = issue.keys.find((unknown) => known.includes(unknown));
    if (conflicting) {
      const problem = `"${conflicting}" cannot go with "${beside}".`;
      return [
        {
          at: [...at, conflicting],
          onKey: true,
          rule: 'conflicting-keys',
          problem,
          fix: 'Keep one, or give each its own item.',
        },
      ];
    }
    return issue.keys.map((unknown) => ({
      at: [...at, unknown],
      onKey: true,
      rule: 'unknown-key',
      problem: `"${unknown}" is not a key here.`,
      fix:
        issue.input?.[unknown] === null && !/^[\w-]{3,}$/.test(unknown)
          ? 'Inside { }, a comma ends a value. Put a value that holds one in quotes.'
          : suggestKey(unknown, [...new Set(known)]),
    }));
  }
  if (issue.input === undefined)
    return complain('missing-key', `${name} is missing.`, `Add it. ${describe(schema, at) ?? ''}`.trim());
  switch (issue.code) {
    case 'invalid_type':
    case 'invalid_union': {
      const expected = [...new Set(expectedTypes(issue).map((type) => TYPE_NAMES[type] ?? type))].join(' or ');
      const isSingleItem = typeof issue.input === 'string' && expectedTypes(issue).includes('array') && key !== 'steps';
      const fix = isSingleItem ? `Put it in [ ]. ${describe(schema, at) ?? ''}`.trim() : undefined;
      return complain('wrong-type', `${name} must be ${expected}, not ${typeName(issue.input)}.`, fix);
    }
    case 'invalid_value':
      return complain(
        'wrong-value',
        `${name} cannot be ${JSON.stringify(issue.input)}.`,
        suggest(String(issue.input), issue.values.map(String)),
      );
    case 'too_small':
      return complain(
        'wrong-value',
        issue.origin === 'number'
          ? `${name} must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}.`
          : `${name} is empty.`,
      );
    case 'too_big':
      return complain('limit', `${name} is past its limit of ${issue.maximum}.`);
    case 'invalid_key':
      return complain('wrong-value', `${name} cannot be used as a name.`, issue.issues[0]?.message).map((c) => ({
        ...c,
        onKey: true,
      }));
    default:
      return complain('wrong-value', `${name} cannot be ${JSON.stringify(issue.input)}.`, issue.message);
  }
}

/** The description of the key at a path or, if it has none, of the nearest key above it that has one. */
function describe(schema: z.ZodMiniObject, at: Place): string | undefined {
  const own = schemasAt(schema, at).map((inner) => z.globalRegistry.get(inner)?.description);
  return own.find(Boolean) ?? (at.length > 1 ? describe(schema, at.slice(0, -1)) : undefined);
}

/** Every schema that describes the value at a place, wrappers and alternatives included. */
function schemasAt(schema: z.core.$ZodType, at: Place): z.core.$ZodType[] {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const [key, ...rest] = at;
  const own = key === undefined ? [schema] : [];
  if (def.type === 'optional' || def.type === 'nullable') return [...own, ...schemasAt(def.innerType, at)];
  if (def.type === 'union') return [...own, ...def.options.flatMap((option) => schemasAt(option, at))];
  if (key === undefined) return own;
  if (def.type === 'array') return schemasAt(def.element, rest);
  if (def.type === 'record') return schemasAt(def.valueType, rest);
  const field = def.type === 'object' && Object.hasOwn(def.shape, key) ? def.shape[key] : undefined;
  return field ? schemasAt(field, rest) : [];
}
