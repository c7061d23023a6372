import * as z from 'zod/mini';
import { PERSON_NAME } from '../access/people.ts';
import type { Json } from '../json/json.ts';
import { DURATION_PATTERN, parseDuration } from '../time/duration.ts';

/** Declares a required key. Editors show its description, and errors use it as their hint. */
export function required<S extends z.ZodMiniType>(schema: S, description: string): S {
  const copy = schema.clone();
  z.globalRegistry.add(copy, { description });
  return copy;
}

export function optional<S extends z.ZodMiniType>(schema: S, description: string): z.ZodMiniOptional<S> {
  const wrapped = z.optional(schema);
  z.globalRegistry.add(wrapped as z.ZodMiniType, { description });
  return wrapped;
}

const NAME_PATTERN = /^\w[\w-]{0,99}$/;

export const text = z.string().check(z.minLength(1));
export const texts = z.array(text);
/** Shell text, or a program and its arguments. */
export const command = z.union([text, texts.check(z.minLength(1))]);
export const flag = z.boolean();
export const anyValue = z.unknown() as z.ZodMiniType<Json>;
export const positiveInt = z.int().check(z.gte(1));

export const name = z.string().check(z.regex(NAME_PATTERN, 'Use up to 100 letters, digits, "-" and "_".'));

export const personName = z
  .string()
  .check(z.regex(PERSON_NAME, 'Use up to 100 letters, digits, ".", "@", "-" and "_".'));

const variableName = z.string().check(z.regex(/^[A-Za-z_]\w*$/, 'Use letters, digits and "_", and no digit first.'));

export const environment = z.record(variableName, z.string());
export const secrets = z.union([z.array(variableName), z.record(variableName, variableName)]);

const DURATION_FIX = 'Write a number and a unit, such as 30s, 5m, 8h or 7d, up to ten years.';

export const duration = z.string().check(
  z.regex(DURATION_PATTERN, { error: DURATION_FIX, abort: true }),
  z.refine((value) => parseDuration(value) !== undefined, DURATION_FIX),
);

/**
 * Normalises `secrets` or `sets` to a map from each variable to its source. In the list form, both have the same name.
 */
export function byVariable(given: string[] | Record<string, string> = []): Record<string, string> {
  return Array.isArray(given) ? Object.fromEntries(given.map((key) => [key, key])) : given;
}
