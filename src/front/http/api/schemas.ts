import * as z from 'zod/mini';
import { LIMITS } from '../../../core/limits.ts';
import { RUN_STATUSES } from '../../../core/runs/run-events.ts';
import { optional, required } from '../../../core/yaml/fields.ts';

/** The schemas that the OpenAPI document lists by name. */
export const NAMED = z.registry<{ id: string }>();

export function named<S extends z.ZodMiniType>(id: string, schema: S): S {
  NAMED.add(schema as z.ZodMiniType, { id });
  return schema;
}

export const string = z.string();
export const maybe = z.nullable(string);
export const time = z.iso.datetime();
export const maybeTime = z.nullable(time);
const DEFAULT_PAGE = 50;

export const PAGING = {
  limit: optional(
    z.int().check(z.gte(1), z.lte(LIMITS.pageItems)),
    `How many to give, up to ${LIMITS.pageItems}. The default is ${DEFAULT_PAGE}.`,
  ),
  cursor: optional(string, 'Where to go on from. The Link header of each page has the address of the next.'),
};

export function withLimit<Q extends { limit?: number | undefined }>(query: Q): Q & { limit: number } {
  return { ...query, limit: query.limit ?? DEFAULT_PAGE };
}

export const workflowFilter = optional(string, 'Only those of this workflow.');
export const note = optional(z.nullable(string), 'Why, or what should change.');

export const actor = named(
  'Actor',
  z.object({ kind: z.enum(['person', 'program', 'timer', 'agent', 'engine']), name: string, channel: string }),
);

export const problem = named(
  'Problem',
  z.object({
    file: string,
    line: z.int(),
    column: z.int(),
    severity: z.enum(['error', 'warning']),
    rule: string,
    message: string,
  }),
);

named(
  'Error',
  z.object({
    error: z.object({
      code: required(string, 'A stable name for programs to match on.'),
      message: string,
      hint: required(maybe, 'The way out.'),
      problems: z.array(problem),
    }),
  }),
);

export const masked = required(z.boolean(), 'Whether a secret in it is shown as `***`. Steps get the real value.');

export const DECISION_STATUSES = ['open', 'decided', 'withdrawn'] as const;

export const side = z.enum(['before', 'after']);

export const comments = z.array(
  z.object({ item: z.int(), file: string, line: z.int(), side, quote: string, text: string }),
);

export const decision = named(
  'Decision',
  z.object({
    id: string,
    kind: string,
    workflow: string,
    run: maybe,
    step: maybe,
    status: z.enum(DECISION_STATUSES),
    message: string,
    masked,
    masking_note: required(maybe, 'Says what is shown masked. Show it to whoever answers.'),
    options: z.array(z.object({ id: string, label: string, effect: string, note_required: z.boolean() })),
    approvers: required(z.nullable(z.array(string)), 'The people who may answer. Null if any person may.'),
    approvals: required(z.int(), 'How many different people must approve.'),
    too_few_approvers: required(z.boolean(), 'Whether prevent_self_review leaves too few for it ever to pass.'),
    waiting_for: required(z.nullable(z.array(string)), 'The named approvers who can still answer.'),
    fields: required(
      z.array(
        z.object({
          name: string,
          type: string,
          required: z.boolean(),
          default: z.unknown(),
          choices: z.nullable(z.array(z.unknown())),
        }),
      ),
      'The inputs that an answer fills in.',
    ),
    answers: z.array(
      z.object({
        option: string,
        note: maybe,
        comments,
        at: time,
        by: actor,
        inputs: z.nullable(z.record(string, z.unknown())),
      }),
    ),
    opened_at: time,
    deadline: maybeTime,
    default: required(maybe, 'The option that the timer will choose.'),
    signed: required(z.boolean(), 'Whether each answer needs a passkey.'),
    presented: required(z.boolean(), 'Whether any person has been shown it.'),
    option: maybe,
    note: maybe,
    decided_at: maybeTime,
    decided_by: z.nullable(actor),
    withdrawn: required(maybe, 'Why it was withdrawn.'),
  }),
);

export const lockUser = named('LockUser', z.object({ run: string, workflow: string, path: string, since: time }));

export const runHeadline = named(
  'RunHeadline',
  z.object({
    id: string,
    workflow: string,
    status: z.enum(RUN_STATUSES),
    error: maybe,
    parent: maybe,
    cancelling: required(z.boolean(), 'It has been asked to end, and has not yet.'),
    blocked_by: required(maybe, 'For a blocked run, the cause in a few words.'),
    created_at: time,
    finished_at: maybeTime,
    duration_ms: required(z.nullable(z.number()), 'It leaves out the time between its end and a retry.'),
  }),
);

const outlineStep: z.ZodMiniType = named(
  'OutlineStep',
  z.object({
    id: string,
    address: string,
    kind: string,
    description: maybe,
    command: maybe,
    loop: maybe,
    when: maybe,
    parallel: z.nullable(z.int()),
    routes: z.array(z.object({ option: maybe, label: maybe, effect: string, to: maybe })),
    steps: z.array(z.lazy(() => outlineStep)),
  }),
);

export const definition = named(
  'Definition',
  z.object({
    name: string,
    description: maybe,
    contract: maybe,
    file: string,
    source: required(string, 'The YAML.'),
    inputs: z.array(
      z.object({
        name: string,
        type: z.enum(['string', 'number', 'boolean', 'array', 'object']),
        required: z.boolean(),
        default: z.unknown(),
        description: maybe,
      }),
    ),
    steps: z.array(outlineStep),
    finally: z.array(outlineStep),
    outcomes: z.array(string),
  }),
);
