import * as z from 'zod/mini';
import { memoize } from '../../memoize.ts';
import { anyValue, name, optional, required, text } from '../../yaml/fields.ts';
import { budget } from './step-schema.ts';

const input = z.strictObject({
  type: optional(
    z.enum(['string', 'number', 'boolean', 'array', 'object']),
    "The input's type. If left out, it is the type of the default, or string.",
  ),
  default: optional(anyValue, 'The value if none is given. An input with no default is required.'),
  description: optional(z.string(), 'What the input is for.'),
});

const outcome = z.strictObject({
  text: required(text, 'The outcome, in words.'),
  consent: optional(text, 'A checkpoint that a person must have passed.'),
  check: optional(text, 'A condition that must be true.'),
  when: optional(text, 'A condition. The outcome does not apply if it is false.'),
});

/** The keys of a workflow, given the schema for one step and the keys that features add. */
export function workflowKeys<S extends z.ZodMiniType>(step: S, added: z.core.$ZodShape) {
  return z.strictObject({
    description: optional(z.string(), 'What the workflow is for.'),
    contract: optional(text, 'The version of your conventions that this workflow follows. Upgrades advance it.'),
    ...(added as Record<never, never>),
    inputs: optional(
      z.record(name, z.nullable(input)),
      'What a run is given, by name, such as topic: { type: string, default: news }.',
    ),
    vars: optional(z.record(name, anyValue), 'Starting values for vars.NAME. Text may contain ${{ }}.'),
    steps: required(z.array(step).check(z.minLength(1)), 'A list of steps, which run in order.'),
    finally: optional(z.array(step), 'A list of steps that run however the run ends.'),
    outputs: optional(z.record(name, anyValue), "Expressions that become the `json` of a parent's step."),
    budget: optional(budget, "What a run's agents may use, its children's included: { tokens, usd }."),
    outcomes: optional(z.array(z.union([outcome, text])), 'A list of what a successful run achieves.'),
  });
}

type WorkflowSchema = ReturnType<typeof workflowKeys<z.ZodMiniUnknown>>;
export type WorkflowSpec = z.output<WorkflowSchema>;

/**
 * This schema does not check the steps. Each step is checked against the schema of its own kind, which gives a more
 * precise error.
 */
export const workflowSchema = memoize((added: z.core.$ZodShape): WorkflowSchema => workflowKeys(z.unknown(), added));
