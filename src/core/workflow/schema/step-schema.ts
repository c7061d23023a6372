import * as z from 'zod/mini';
import { LIMITS } from '../../limits.ts';
import { mcpServers } from '../../settings/mcp-servers.ts';
import { network } from '../../settings/network.ts';
import {
  anyValue,
  duration,
  environment,
  flag,
  name,
  optional,
  positiveInt,
  required,
  secrets,
  text,
  texts,
} from '../../yaml/fields.ts';
import type { StepKind } from '../step-kinds.ts';
import { gateSchema } from './gate-schema.ts';

const jsonSchema = z.union([flag, z.record(z.string(), anyValue)]);
const assignments = z.record(name, anyValue);

const anyStep = {
  id: optional(name, 'Names the step in expressions, in `goto` and in the record. The default is step-N.'),
  description: optional(z.string(), 'What the step is for.'),
  when: optional(text, 'A condition. The step is skipped if it is false.'),
  lock: optional(text, 'Steps with the same lock run one at a time, across the project. May contain ${{ }}.'),
};

const expectation = z.strictObject({
  files: optional(
    z.union([
      z.record(text, z.nullable(z.strictObject({ schema: optional(jsonSchema, 'A JSON Schema for the file.') }))),
      texts,
    ]),
    'Files that must be in the output folder, by name.',
  ),
  json: optional(jsonSchema, "A JSON Schema for the step's text."),
  checks: optional(z.union([texts, text]), 'Conditions that must be true. `self` is the step.'),
});

const metric = z.strictObject({
  value: required(text, 'An expression that gives a number. `self` is the step.'),
  goal: optional(z.enum(['up', 'down']), 'Whether higher or lower is better.'),
  target: optional(z.number(), 'The value that counts as good enough.'),
});

const retry = z.strictObject({
  attempts: required(positiveInt, 'How many attempts in all.'),
  delay: optional(duration, 'How long to wait between attempts.'),
});

const failurePolicy = {
  retry: optional(z.union([positiveInt, retry]), 'How many attempts in all, or { attempts, delay }. The default is 1.'),
  on_error: optional(
    z.enum(['fail', 'continue']),
    'With continue, the run goes on after this step fails. The default is fail.',
  ),
};

export const budget = z
  .strictObject({
    tokens: optional(positiveInt, 'The most tokens, input and output together.'),
    usd: optional(z.number().check(z.gt(0)), 'The most US dollars, where the agent reports its cost.'),
  })
  .check(z.refine(({ tokens, usd }) => (tokens ?? usd) !== undefined, 'Give "tokens", "usd" or both.'));

/** What scripts and agent turns share. */
const anyTask = {
  ...anyStep,
  workdir: optional(text, "The folder to work in, from the workflow's folder. May contain ${{ }}."),
  env: optional(environment, 'Environment variables. Values may contain ${{ }}.'),
  secrets: optional(secrets, 'Secrets to pass as variables: a list of names, or a map from variable to secret.'),
  timeout: optional(duration, 'How long one attempt may take. The default is 1h.'),
  ...failurePolicy,
  expect: optional(expectation, 'What the engine checks before it counts the step as done.'),
  metrics: optional(z.record(name, metric), 'Numbers to record for each run.'),
  sets: optional(
    z.union([z.array(name), z.record(name, text)]),
    "Variables to take from the step's JSON: a list of fields, or a map from variable to field.",
  ),
  reads: optional(
    texts,
    "A list of input files, folders or globs, from the workflow's folder. Their hashes are recorded, and an agent can read them. May contain ${{ }}.",
  ),
  code: optional(
    texts,
    "A list of the step's source files, folders or globs, besides the scripts that its command names.",
  ),
  on_drift: optional(
    z.enum(['report', 'ask', 'fail']),
    "What to do when Pulse finds that the step's output has drifted. The default is report.",
  ),
  may_be_empty: optional(flag, 'Tells Pulse that empty output is normal for this step.'),
  sandbox: optional(flag, 'Whether the step runs in the sandbox. The default is true.'),
  network: optional(
    network,
    "A list of the hosts that the step may reach, or open or none. It overrides the agent's list.",
  ),
  once: optional(
    flag,
    'Ask a person before starting this step a second time. Each loop item and child run counts separately.',
  ),
};

const anyTurn = {
  ...anyTask,
  with: optional(assignments, 'Values to show the agent after the prompt, by name. Text may contain ${{ }}.'),
  agent: optional(name, 'An agent from countersign.yaml. The default is "default".'),
  writes: optional(
    z.union([texts, text]),
    "Files or folders that the agent may change, from the workflow's folder. May contain ${{ }}.",
  ),
  instructions: optional(
    z.union([texts, text]),
    "Files to add to the agent's context, from the workflow's folder. May contain ${{ }}.",
  ),
  mcp_servers: optional(mcpServers, "MCP servers for this step, in addition to the agent's own."),
  budget: optional(budget, 'What the step may use, over all its attempts: { tokens, usd }.'),
};

/** The keys of a group other than `steps`, which the validator and the editor schema define differently. */
export const groupKeys = {
  ...anyStep,
  for_each: optional(
    z.union([text, z.array(anyValue)]),
    'A list to loop over, or an expression for one. Each pass sees `item` and `index`.',
  ),
  while: optional(text, 'Repeat while this condition, tested before each pass, is true.'),
  until: optional(text, 'Repeat until this condition, tested after each pass, is true.'),
  max_iterations: optional(
    positiveInt,
    'The loop fails past this many passes. For while and until the default is 100.',
  ),
  parallel: optional(
    positiveInt.check(z.lte(LIMITS.parallel)),
    'How many items run at once, or how many steps if the group does not loop. The default is 1.',
  ),
  independent: optional(flag, 'An item of for_each that fails or waits does not hold up the others.'),
  ...failurePolicy,
};

/** The key that picks a step's kind. It is the kind's own name, except for agent steps and groups. */
export type StepKey = Exclude<StepKind, 'agent' | 'group'> | 'prompt' | 'prompt_file' | 'steps';

/** A gate's schema is the largest, so it is built when a workflow first has one. */
let gate: ReturnType<typeof gateSchema<typeof anyStep>> | undefined;

export const STEP_SCHEMAS = {
  run: z.strictObject({
    run: required(
      text.check(z.maxLength(LIMITS.commandBytes)),
      'A command for bash. Keep a long one in a script file.',
    ),
    stdin: optional(anyValue, 'A value for standard input. Text may contain ${{ }}; anything else is sent as JSON.'),
    ...anyTask,
  }),
  prompt: z.strictObject({ prompt: required(text, 'What the agent is asked to do. May contain ${{ }}.'), ...anyTurn }),
  prompt_file: z.strictObject({
    prompt_file: required(text, "A file that contains the prompt, from the workflow's folder."),
    ...anyTurn,
  }),
  checkout: z.strictObject({
    checkout: required(
      text,
      "A git repository to work on: a URL, or a path from the workflow's folder. May contain ${{ }}.",
    ),
    ref: optional(
      z.string(),
      "A branch, a tag or a commit. May contain ${{ }}. The default is the repository's default branch.",
    ),
    ...anyStep,
    secrets: optional(secrets, 'A token, a password or an ssh key to log in with, by the name of its secret.'),
    timeout: anyTask.timeout,
    retry: anyTask.retry,
    on_error: anyTask.on_error,
    network: anyTask.network,
    sandbox: anyTask.sandbox,
  }),
  get checkpoint() {
    gate ??= gateSchema(anyStep);
    return gate;
  },
  set: z.strictObject({ set: required(assignments, 'Variables from expressions, read as vars.NAME.'), ...anyStep }),
  steps: z.strictObject({
    steps: required(z.array(z.unknown()).check(z.minLength(1)), 'A list of the steps in the group.'),
    ...groupKeys,
  }),
  workflow: z.strictObject({
    workflow: required(text, 'The name of another workflow, to run as a child.'),
    inputs: optional(assignments, "The child's inputs. Text may contain ${{ }}."),
    ...failurePolicy,
    ...anyStep,
  }),
  wait: z.strictObject({
    wait: required(
      z.union([text, z.strictObject({ until: text }), z.strictObject({ signal: text })]),
      'A duration such as 2h, { until: TIME } or { signal: NAME }. Each may contain ${{ }}.',
    ),
    timeout: optional(duration, 'How long to wait before the step fails. The default is no limit.'),
    on_error: anyTask.on_error,
    ...anyStep,
  }),
  goto: z.strictObject({
    goto: required(name, 'Jumps to the step with this id, in this list or an enclosing one.'),
    ...anyStep,
  }),
  stop: z.strictObject({
    stop: required(z.enum(['succeeded', 'failed', 'stopped']), 'Ends the run with this status.'),
    ...anyStep,
  }),
} satisfies Record<StepKey, z.ZodMiniType>;

export const STEP_KEYS = Object.keys(STEP_SCHEMAS) as StepKey[];

export type StepSpec<K extends StepKey> = z.output<(typeof STEP_SCHEMAS)[K]>;
