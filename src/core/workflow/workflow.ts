import type { Answerer } from '../access/actor.ts';
import type { Computed, Expression, Reference } from '../expression/expression.ts';
import type { Json } from '../json/json.ts';
import type { McpServer } from '../settings/mcp-servers.ts';
import type { NetworkSetting } from '../settings/network.ts';
import type { Allowance } from '../turns/trace.ts';
import type { Place } from '../yaml/yaml-file.ts';

export interface Workflow {
  name: string;
  description: string | undefined;
  contract: string | undefined;
  inputs: Record<string, Input>;
  vars: Record<string, Computed>;
  steps: StepList;
  finally: StepList;
  outputs: Record<string, Computed>;
  outcomes: Outcome[];
  budget: Allowance | undefined;
  /** Every step, nested ones too, by address and in reading order. */
  all: Map<string, Step>;
}

export interface Input {
  type: 'string' | 'number' | 'boolean' | 'array' | 'object';
  default?: Json;
  description?: string;
}

export interface Outcome {
  at: Place;
  text: string;
  when: Expression | undefined;
  check: Expression | undefined;
  consent: CheckpointStep | undefined;
}

export interface StepList {
  steps: Step[];
  byId: Map<string, Step>;
  /** The group that this is the body of. */
  owner: GroupStep | undefined;
  /** The list whose ids are visible from this one. For `finally`, that is the main list. */
  outer: StepList | undefined;
}

export interface StepBase {
  id: string;
  /** The ids from the top list down, such as `each/fetch`. An id is unique in its list, an address in the workflow. */
  address: string;
  list: StepList;
  index: number;
  /** The step's position in reading order, among all steps. */
  order: number;
  at: Place;
  description: string | undefined;
  when: Expression | undefined;
  /** The name of the lock that the step holds from its start to its end. */
  lock: Computed | undefined;
  /** Everything that the step's own expressions read. */
  references: Reference[];
}

export interface Expectation {
  files: Record<string, { schema?: Json | undefined }>;
  json: Json | undefined;
  checks: Expression[];
}

export interface Metric {
  value: Expression;
  goal: 'up' | 'down' | undefined;
  target: number | undefined;
}

/** What happens when a step fails. */
export interface FailurePolicy {
  retry: { attempts: number; delayMs: number };
  continueOnError: boolean;
}

export interface TaskOptions extends FailurePolicy {
  workdir: Computed | undefined;
  env: Record<string, Computed>;
  /** From variable to secret name. */
  secrets: Record<string, string>;
  /** From variable to the field of the step's JSON that fills it. */
  sets: Record<string, string>;
  timeoutMs: number;
  expect: Expectation;
  metrics: Record<string, Metric>;
  reads: Computed[];
  code: string[];
  onDrift: 'report' | 'ask' | 'fail';
  mayBeEmpty: boolean;
  sandbox: boolean;
  network: NetworkSetting | undefined;
  once: boolean;
}

export interface ScriptStep extends StepBase, TaskOptions {
  kind: 'run';
  command: string;
  stdin: Computed | undefined;
}

export interface AgentStep extends StepBase, TaskOptions {
  kind: 'agent';
  agent: string;
  /** The prompt before its expressions are filled in. It counts as the step's code, as a script's command does. */
  promptSource: string;
  prompt: Computed;
  writes: Computed[];
  instructions: Computed[];
  mcpServers: Record<string, McpServer>;
  budget: Allowance | undefined;
}

export interface CheckoutStep extends StepBase, TaskOptions {
  kind: 'checkout';
  remote: Computed;
  ref: Computed | undefined;
  /** `checkout` and `ref` before their expressions are filled in. They count as the step's code. */
  source: string;
}

export interface Option {
  id: string;
  label: string;
  effect: 'continue' | 'stop' | { goto: string };
  set: Record<string, Computed>;
  needsNote: boolean;
  /** The value in the YAML, if any. Use `consents()`, which also applies the default. */
  consents?: boolean | undefined;
}

export type Review = { step: string } | { file: Computed } | { git: Computed };

/** A step's output file or, if `file` is undefined, its text. */
export interface EditableOutput {
  step: string;
  file: string | undefined;
}

export interface EditableFile {
  /** Its position among the gate's `{ file: PATH }` reviews, or -1 if it is not one of them. */
  reviewedFile: number;
}

export interface GateInput {
  /** Undefined if the YAML does not say. It then follows from the default or the choices, once they are evaluated. */
  type: Input['type'] | undefined;
  description: string | undefined;
  default: Computed | undefined;
  choices: Computed | undefined;
}

export interface CheckpointStep extends StepBase {
  kind: 'checkpoint';
  message: Computed;
  options: Option[];
  timer: { option: string; afterMs: number } | undefined;
  /** Undefined if the key is absent, which is not the same as `reviews: []`. */
  reviews: Review[] | undefined;
  answerBy: Answerer[];
  supersede: boolean;
  /** The names of people and of groups. Undefined if any person may answer. */
  approvers: string[] | undefined;
  approvals: number;
  preventsSelfReview: boolean;
  /** Each answer needs a passkey's signature. */
  signed: boolean;
  remindMs: number | undefined;
  inputs: Record<string, GateInput>;
  /** The reviewed text that a person may correct. */
  editable: EditableOutput | EditableFile | undefined;
  /** The message of the commits that are made of the checkouts that it approves. */
  commitMessage: Computed | undefined;
}

export type Loop =
  { type: 'for_each'; items: Computed; max: number } | { type: 'while' | 'until'; condition: Expression; max: number };

export interface GroupStep extends StepBase, FailurePolicy {
  kind: 'group';
  body: StepList;
  loop: Loop | undefined;
  parallel: number | undefined;
  /** Each item of the `for_each` ends by itself, and one that waits holds up no other. */
  independent: boolean;
}

export interface SetStep extends StepBase {
  kind: 'set';
  values: Record<string, Computed>;
}

export interface ChildStep extends StepBase, FailurePolicy {
  kind: 'workflow';
  workflow: string;
  inputs: Record<string, Computed>;
}

export interface WaitStep extends StepBase {
  kind: 'wait';
  /** What `value` gives: a duration, a time, or the name of a signal. */
  form: 'duration' | 'until' | 'signal';
  value: Computed;
  timeoutMs: number | undefined;
  continueOnError: boolean;
}

export interface GotoStep extends StepBase {
  kind: 'goto';
  target: string;
}

export interface StopStep extends StepBase {
  kind: 'stop';
  status: 'succeeded' | 'failed' | 'stopped';
}

/** A step that starts a process, in attempts. */
export type TaskStep = ScriptStep | AgentStep | CheckoutStep;

export type Step = TaskStep | CheckpointStep | GroupStep | SetStep | ChildStep | WaitStep | GotoStep | StopStep;
