import type { Json } from '../../../../core/json/json.ts';
import type { Input } from '../../../../core/workflow/workflow.ts';
import type { Origin } from './notes.ts';

/** Where a route that ends the workflow leads. */
export const TERMINAL = '__terminal__';

export const OPERATORS = ['==', '!=', '>=', '<=', '>', '<', 'exists', 'notExists'] as const;

export interface Comparison {
  type: 'simple';
  /** A variable, or a dotted path into one. */
  path: string;
  operator: (typeof OPERATORS)[number] | 'truthy';
  value?: Json | undefined;
  /** The value had no quotes, so in a routine it may be one of the inputs. */
  isBareWord?: boolean;
  at: Origin;
}

export type Condition =
  Comparison | { type: 'and' | 'or'; conditions: Condition[] } | { type: 'not'; condition: Condition };

export interface Variable {
  name: string;
  type: Input['type'];
  description: string | undefined;
  initial: Json | undefined;
  values: Json[];
  isRequired: boolean;
  at: Origin;
}

export interface Sentence {
  text: string;
  at: Origin;
}

export interface Technique {
  file: string;
  /** The TECHNIQUE.md files of the folders around it, whose inputs and rules it shares. */
  contracts: string[];
  inputs: string[];
  outputs: { name: string; isOptional: boolean }[];
  /** The inputs that take the name of a variable, for the output of the same name to land in. */
  references: string[];
  /** Every `{name}` in its text. */
  mentions: string[];
  /** The variables that its text says to set, although they are not among its outputs. */
  assigns: string[];
}

export type Action = { at: Origin; when?: Condition | undefined } & (
  | { type: 'say'; text: string }
  /** `isAppended` if its description says that the value is added to the variable. */
  | { type: 'set'; variable: string; value: Json; isAppended?: boolean }
  | { type: 'derive'; variable: string; how: string }
  /** Adds what a branch of a fan wrote to a list. `item` is the variable that tells its instances apart. */
  | { type: 'collect'; variable: string; item: string | undefined }
  | { type: 'validate'; assertion: Condition | undefined; text: string }
);

export interface GateOption {
  id: string;
  label: string;
  description: string | undefined;
  set: [string, Json][];
  /** Set if the source gives the option no effect, and `set` was inferred. */
  isImplied?: boolean;
  /** The variable that takes what the person types. */
  reply: string | undefined;
  route: { to: string; isImmediate: boolean } | undefined;
  skips: string[];
  at: Origin;
}

export interface StepBase {
  id: string;
  description?: string | undefined;
  when?: Condition | undefined;
  actions: Action[];
  at: Origin;
}

export interface TechniqueStep extends StepBase {
  kind: 'technique';
  technique: Technique;
  inputs: [string, Json][];
  /** From an output to the variable that it lands in, where their names differ. */
  renames: Map<string, string>;
}

export interface Gate extends StepBase {
  kind: 'checkpoint';
  message: string;
  options: GateOption[];
  timer: { option: string; afterMs: number } | undefined;
}

export interface Loop extends StepBase {
  kind: 'loop';
  repeat:
    | { type: 'forEach'; over: string; variable: string | undefined }
    | { type: 'while' | 'doWhile'; condition: Condition };
  breakWhen?: Condition | undefined;
  max: number | undefined;
  steps: Step[];
}

export interface Trigger extends StepBase {
  kind: 'trigger';
  workflow: string;
  passes: string[];
}

export type Step =
  | TechniqueStep
  | Gate
  | Loop
  | Trigger
  | (StepBase & { kind: 'action' })
  /** It calls a technique of a workflow that is not in the source folder. */
  | (StepBase & { kind: 'absent'; name: string })
  | (StepBase & { kind: 'routine'; steps: Step[]; outputs: Variable[] });

export interface Route {
  to: string;
  when?: Condition | undefined;
  /** The decision or the exit that it comes from. */
  id?: string;
  at: Origin;
}

export interface Activity {
  id: string;
  description: string | undefined;
  rules: Sentence[];
  /** The files of the techniques that apply to all of its steps. */
  guides: string[];
  steps: Step[];
  /** In the order that they are tried. */
  routes: Route[];
  outcomes: Sentence[];
  at: Origin;
}

export interface SourceWorkflow {
  name: string;
  description: string | undefined;
  /** Its title, version, author and tags. */
  credits: string[];
  variables: Variable[];
  rules: Sentence[];
  /** The first is where a run starts. */
  activities: Activity[];
  at: Origin;
}

export function actionStep(id: string, at: Origin, actions: Action[]): Step {
  return { kind: 'action', id, actions, at };
}

export function isTrue(variable: string, at: Origin): Condition {
  return { type: 'simple', path: variable, operator: '==', value: true, at };
}

export function flatten(steps: Step[]): Step[] {
  return steps.flatMap((step) => [step, ...('steps' in step ? flatten(step.steps) : [])]);
}

export function stepsOf({ activities }: SourceWorkflow): Step[] {
  return activities.flatMap(({ steps }) => flatten(steps));
}

/** The id of every activity and step, with duplicates. */
export function idsIn(workflow: SourceWorkflow): string[] {
  return [...workflow.activities, ...stepsOf(workflow)].map(({ id }) => id);
}

export function gatesIn({ steps }: Activity): Gate[] {
  return flatten(steps).filter((step) => step.kind === 'checkpoint');
}

export function optionsIn(activity: Activity): GateOption[] {
  return gatesIn(activity).flatMap(({ options }) => options);
}

/** Whether `inner` is `outer`, or is nested in it at any depth. */
export function contains(outer: Step, inner: Step): boolean {
  return outer === inner || ('steps' in outer && outer.steps.some((step) => contains(step, inner)));
}

/** The loops and routines that a gate is in, outermost first. */
export function groupsAround(gate: Gate, steps: Step[]): Extract<Step, { steps: Step[] }>[] {
  const outer = steps.find((step) => contains(step, gate));
  return outer && 'steps' in outer ? [outer, ...groupsAround(gate, outer.steps)] : [];
}

export function loopsAround(gate: Gate, { steps }: Activity): Loop[] {
  return groupsAround(gate, steps).filter((step) => step.kind === 'loop');
}

export function comparisonsIn(condition: Condition | undefined): Comparison[] {
  if (!condition) return [];
  if (condition.type === 'simple') return [condition];
  return condition.type === 'not' ? comparisonsIn(condition.condition) : condition.conditions.flatMap(comparisonsIn);
}

export function allOf(...given: (Condition | undefined)[]): Condition | undefined {
  const conditions = given.filter((condition) => condition !== undefined);
  return conditions.length > 1 ? { type: 'and', conditions } : conditions[0];
}

export function not(condition: Condition): Condition {
  return condition.type === 'not' ? condition.condition : { type: 'not', condition };
}

export function rootOf(path: string): string {
  return path.replace(/\..*/, '');
}

const PATH = String.raw`[A-Za-z_]\w{0,99}(?:\.\w+)*`;

export const VARIABLE_PATH = new RegExp(`^${PATH}$`);
export const PLACEHOLDER = new RegExp(String.raw`(?<![{$])\{(${PATH})\}`, 'g');

export function mentionsIn(text: string): string[] {
  return [...new Set([...text.matchAll(PLACEHOLDER)].map(([, path = '']) => rootOf(path)))];
}
