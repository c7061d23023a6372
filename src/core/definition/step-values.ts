import * as z from 'zod/mini';
import type { Computed } from '../expression/expression.ts';
import { evaluateAll, render } from '../expression/template.ts';
import { fenced, fill } from '../fill.ts';
import { anyValue, name, optional, text } from './fields.ts';
import givenValues from './given-values.md?raw';

const sets = z.union([z.array(name), z.record(name, text)]);

export const setsKey = {
  sets: optional(sets, "Variables to take from the step's JSON: a list of fields, or a map from variable to field."),
};

export const withKey = {
  with: optional(z.record(name, anyValue), 'Values to show the agent after the prompt, by name. Text may hold ${{ }}.'),
};

/** `sets` as a map from a variable to the field that fills it. */
export function fieldsByVariable(given: z.output<typeof sets> = []): Record<string, string> {
  return Array.isArray(given) ? Object.fromEntries(given.map((field) => [field, field])) : given;
}

/** A prompt followed by its step's `with`, which lets several steps share one prompt file. */
export function promptWith(prompt: Computed, values: Record<string, Computed>): Computed {
  if (Object.keys(values).length === 0) return prompt;
  return {
    references: [prompt, ...Object.values(values)].flatMap(({ references }) => references),
    evaluate(context) {
      const json = fenced(JSON.stringify(evaluateAll(values, context), null, 2));
      return `${render(prompt, context).trimEnd()}\n\n${fill(givenValues, { json })}`;
    },
  };
}
