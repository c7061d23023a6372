import * as z from 'zod/mini';
import { toJsonSchema } from '../../../core/workflow/schema/editor-schemas.ts';
import { anyValue, flag, optional, required, text, texts } from '../../../core/yaml/fields.ts';

const values = z.record(z.string(), anyValue);
const exitCode = z.int().check(z.gte(0), z.lte(255));
const time = z.string().check(z.refine((value) => !Number.isNaN(Date.parse(value)), 'Write 2030-01-07T09:00:00Z.'));

/** The path of a fixture, or the content itself. */
const content = z.union([text, z.strictObject({ text: required(z.string(), 'The content of the file.') })]);
const contents = z.record(text, content);

const standIn = z.strictObject({
  text: optional(z.string(), "What the step prints, or the agent's reply."),
  text_file: optional(text, 'A fixture that holds that text.'),
  json: optional(anyValue, "What the step gives as JSON: its output, a child run's outputs, or a signal's data."),
  files: optional(contents, "The step's output files, or a checkout's tree: a fixture for each name."),
  writes: optional(contents, 'Files that the step writes in its working folder, $RUN_WORKSPACE or $STATE_DIR.'),
  stderr: optional(z.string(), 'What the step prints on stderr.'),
  exit_code: optional(exitCode, 'Its exit code. The default is 0.'),
  error: optional(text, 'Fails the step with this message.'),
  skip_expect: optional(flag, "true: the step's expect cannot fail it. For output in which a secret is masked."),
  timed_out: optional(flag, 'The step runs out of time, or its signal never comes.'),
});
const givenStandIn = z.nullable(standIn);
const attempts = z.array(givenStandIn).check(z.minLength(1));

const answer = z.union([
  text,
  z.strictObject({
    option: required(text, 'The id of the option to choose.'),
    note: optional(z.string(), 'The note that goes with the answer.'),
    inputs: optional(values, "Values for the gate's inputs."),
    text: optional(z.string(), "The whole of the gate's editable text, as the person corrects it."),
    by: optional(text, "Who answers: a person's name, or timer, agent or program."),
  }),
]);

const expectedFiles = z.record(text, z.union([...content.def.options, z.literal(true)]));
const STEP_ENDS = ['succeeded', 'failed', 'skipped', 'stopped', 'cancelled'] as const;
const stepExpectation = z.strictObject({
  status: optional(z.enum(STEP_ENDS), 'How the step must end. The default is succeeded.'),
  exit_code: optional(exitCode, 'The exit code that it must have.'),
  text: optional(z.string(), 'What it must print. [..] matches any text within a line.'),
  text_file: optional(text, 'A fixture that holds that text.'),
  files: optional(
    expectedFiles,
    'Output files that it must write: a fixture to compare each with, or true for any content.',
  ),
});

const expectation = z.strictObject({
  status: optional(
    z.enum(['succeeded', 'failed', 'stopped', 'passed_over']),
    'How the run must end, or passed_over if the event must start no run. The default is succeeded.',
  ),
  checks: optional(texts, 'A list of expressions that must be true when the run has ended.'),
  outputs: optional(values, "Values that the workflow's outputs must have."),
  files: optional(
    expectedFiles,
    "Files that must be in the workflow's folder, $RUN_WORKSPACE or $STATE_DIR at the end.",
  ),
  steps: optional(
    z.record(text, z.union([stepExpectation, z.array(stepExpectation)])),
    'What steps must give, by id: one for every visit, or a list with one for each.',
  ),
});

export const TEST_SCHEMA = z.strictObject({
  description: optional(z.string(), 'What the test shows.'),
  inputs: optional(values, "The run's inputs."),
  event: optional(values, "An event for the workflow's triggers, as their expressions read it, such as { body: … }."),
  body_file: optional(text, "A JSON fixture that holds the event's body."),
  trigger: optional(text, 'The value of run.trigger. With an event, the kind of trigger that gets it.'),
  now: optional(time, 'The time at which the run starts.'),
  slot: optional(time, 'The value of run.slot.'),
  state: optional(contents, 'The files that $STATE_DIR starts with: a fixture for each name.'),
  steps: optional(
    z.record(text, z.nullable(z.union([standIn, z.array(z.union([givenStandIn, attempts])).check(z.minLength(1))]))),
    'Stand-ins by step id: one for every visit, or a list with one for each. Other steps really run.',
  ),
  answers: optional(
    z.record(text, z.union([...answer.def.options, z.array(answer).check(z.minLength(1))])),
    'Answers by step id: an option, or a list with one for each time that the question is asked.',
  ),
  expect: optional(expectation, 'What must be true when the run has ended.'),
});

export type TestSpec = z.output<typeof TEST_SCHEMA>;
export type StandIn = z.output<typeof standIn>;
export type Content = z.output<typeof content>;
export type GivenAnswer = z.output<typeof answer>;
export type StepExpectation = z.output<typeof stepExpectation>;

export function testEditorSchema(): unknown {
  return toJsonSchema(TEST_SCHEMA, 'Countersign test');
}
