import * as z from 'zod/mini';
import { anyValue, name, optional, required, text } from '../../yaml/fields.ts';
import { budget } from './step-schema.ts';

const input = z.strictObject({
  type: optional(
    z.enum(['string', 'number', 'boolean', 'array', 'object']),
    "The input's type. Without one it is the default's, or string.",
  ),
  default: optional(anyValue, 'The value if none is given. An input with no default is required.'),
  description: optional(z.string(), 'What the input is for.'),
});

const outcome = z.strictObject({
  text: required(text, 'What a successful run achieves.'),
  consent: optional(text, 'A checkpoint that a person must have passed.'),
  check: optional(text, 'A condition that must be true.'),
  when: optional(text, 'A condition. The outcome does not apply if it is false.'),
});

const schedule = z.strictObject({
  cron: required(text, 'When to run, as a cron line such as "0 7 * * *".'),
  timezone: optional(text, 'An IANA zone such as Europe/London.'),
  inputs: optional(z.record(name, anyValue), 'The inputs of scheduled runs.'),
  overlap: optional(z.enum(['skip', 'queue', 'replace', 'allow']), 'What to do if a run is still active.'),
  catch_up: optional(z.enum(['latest', 'none', 'all']), 'Which missed slots to run.'),
});

/** The keys of a workflow, given the schema for one step. */
export function workflowKeys<S extends z.ZodMiniType>(step: S) {
  return z.strictObject({
    description: optional(z.string(), 'What the workflow is for.'),
    contract: optional(text, 'The version of your conventions that this workflow follows.'),
    schedule: optional(
      z.union([schedule, text, z.array(z.union([schedule, text]))]),
      'When to run: a cron line, { cron, timezone }, or a list of them.',
    ),
    inputs: optional(
      z.record(name, z.nullable(input)),
      'What a run is given, by name, such as topic: { type: string, default: news }.',
    ),
    vars: optional(z.record(name, anyValue), 'Starting values for vars.NAME. Text may hold ${{ }}.'),
    steps: required(z.array(step).check(z.minLength(1)), 'A list of steps, which run in order.'),
    finally: optional(z.array(step), 'A list of steps that run however the run ends.'),
    outputs: optional(z.record(name, anyValue), "Expressions that become the `json` of a parent's step."),
    budget: optional(budget, "What a run's agents may use, its children's included: { tokens, usd }."),
    outcomes: optional(z.array(z.union([outcome, text])), 'A list of what a successful run achieves.'),
  });
}

/** Leaves the steps unread: each is checked against the schema of its own kind, for a sharper message. */
export const WORKFLOW_SCHEMA = workflowKeys(z.unknown());

export type WorkflowSpec = z.output<typeof WORKFLOW_SCHEMA>;
export type ScheduleSpec = z.output<typeof schedule>;
