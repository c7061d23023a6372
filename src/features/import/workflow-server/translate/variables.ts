import { type Json, type JsonObject, tryParseJson } from '../../../../core/json/json.ts';
import { fitsType, typeOf } from '../../../../core/workflow/inputs.ts';
import type { Input } from '../../../../core/workflow/workflow.ts';
import type { Notes } from '../model/notes.ts';
import {
  type Comparison,
  comparisonsIn,
  flatten,
  rootOf,
  type SourceWorkflow,
  type Step,
  stepsOf,
  type TechniqueStep,
  type Variable,
} from '../model/source-workflow.ts';
import { celLiteral, type VariableFacts } from './cel.ts';
import { assignmentsOf, conditionsOf, readsOf, repliesOf, validatedBy } from './usage.ts';

/** The server makes a folder for each session's documents, and gives it under this name. */
export const PLANNING_FOLDER = 'planning_folder_path';

/** The same, for the child workflow that ran last. */
export const CHILD_FOLDER = 'child_planning_folder_path';

const EMPTY: Record<Input['type'], Json> = { string: '', number: 0, boolean: false, array: [], object: {} };

/** Every variable of a workflow, declared or not: who reads it, who writes it, and which of them a run is given. */
export class Variables {
  readonly known = new Map<string, VariableFacts>();
  readonly declared: Map<string, Variable>;
  readonly inputs = new Map<string, Input>();
  /** What other workflows hand to this one. */
  readonly passed: string[];
  readonly #tests: Comparison[];
  readonly #lists: string[];
  /** The variables that a condition or a loop reads. */
  readonly #flowVariables: Set<string>;
  readonly #validated: Set<string>;
  readonly #read: Set<string>;
  readonly #written: Set<string>;

  constructor(workflow: SourceWorkflow, passed: string[], notes: Notes) {
    this.passed = passed;
    const steps = stepsOf(workflow);
    const routes = workflow.activities.flatMap((activity) => activity.routes);
    this.declared = new Map(workflow.variables.map((variable) => [variable.name, variable]));
    this.#tests = [...routes.map(({ when }) => when), ...steps.flatMap(conditionsOf)].flatMap(comparisonsIn);
    this.#lists = steps.flatMap((step) =>
      step.kind === 'loop' && step.repeat.type === 'forEach' ? [step.repeat.over] : [],
    );
    this.#flowVariables = new Set([...this.#tests.map(({ path }) => path), ...this.#lists].map(rootOf));
    this.#validated = new Set(steps.flatMap(validatedBy));
    this.#read = new Set([...this.declared.keys(), ...this.#flowVariables, ...steps.flatMap(readsOf)]);
    this.#written = new Set(steps.flatMap((step) => this.writesOf(step)));

    const replies = steps.flatMap(repliesOf);
    const assignments = steps.flatMap(assignmentsOf);
    const nullable = new Set(
      this.#tests.filter(({ value, operator }) => value === null && operator.endsWith('=')).map(({ path }) => path),
    );
    for (const name of new Set([
      ...this.declared.keys(),
      ...this.#written,
      ...this.#flowVariables,
      ...replies,
      ...passed,
    ])) {
      const variable = this.declared.get(name);
      const initial = this.initialOf(name);
      const values = [
        initial ?? null,
        ...assignments.filter(([target]) => target === name).map(([, value]) => this.coerce(name, value)),
      ];
      if (replies.includes(name)) values.push('');
      const isTyped = variable && values.every((value) => value === null || fitsType(value, variable.type));
      this.#addInputIfNeeded(name, passed.includes(name), nullable.has(name));
      const mayBeAbsent =
        nullable.has(name) && initial === undefined && !this.inputs.has(name) && name !== PLANNING_FOLDER;
      this.known.set(name, {
        type: isTyped ? variable.type : undefined,
        mayBeNull: values.includes(null),
        mayBeAbsent,
      });
    }
    const given = new Set([...this.#written, ...replies, ...passed]);
    for (const name of this.#flowVariables) {
      const first = this.#tests.find(({ path }) => rootOf(path) === name);
      if (!first || given.has(name) || this.declared.get(name)?.isRequired) continue;
      const result = this.inputs.has(name) ? 'It is now an input.' : 'It is unequal to everything.';
      notes.add('unset-variable', first.at, `A condition reads "${name}", which no step sets. ${result}`);
    }
  }

  affectsFlow(name: string): boolean {
    return this.#flowVariables.has(name);
  }

  isWritten(name: string): boolean {
    return this.#written.has(name);
  }

  initialOf(name: string): Json | undefined {
    const initial = this.declared.get(name)?.initial;
    return initial === undefined ? undefined : this.coerce(name, initial);
  }

  /** The source writes `"[]"` or `"0"` as text, and leaves it to an agent to see what is meant. */
  coerce(name: string, value: Json): Json {
    const type = this.declared.get(name)?.type;
    if (typeof value !== 'string' || type === 'string') return value;
    const parsed = tryParseJson(value);
    return parsed !== undefined && (type ? fitsType(parsed, type) : typeof parsed === 'object') ? parsed : value;
  }

  /** The outputs of a technique that anything reads, by the variable that each lands in. */
  outputsOf({ technique, renames }: TechniqueStep): { field: string; variable: string; isRequired: boolean }[] {
    const { outputs, assigns } = technique;
    const unlisted = [...renames.keys(), ...assigns.filter((name) => this.affectsFlow(name))].filter(
      (name) => !outputs.some((output) => output.name === name),
    );
    return [...outputs, ...[...new Set(unlisted)].map((name) => ({ name, isOptional: true }))]
      .map(({ name, isOptional }) => {
        const variable = renames.get(name) ?? name;
        return {
          field: name,
          variable,
          isRequired: !isOptional && (this.affectsFlow(variable) || this.#validated.has(variable)),
        };
      })
      .filter(({ variable }) => this.#read.has(variable));
  }

  /** The variables that a step writes, with those of the steps inside it. */
  writesOf(outer: Step): string[] {
    return flatten([outer]).flatMap((step) => [
      ...assignmentsOf(step).map(([name]) => name),
      ...step.actions.flatMap((action) => (action.type === 'derive' ? [action.variable] : [])),
      ...(step.kind === 'trigger' ? [CHILD_FOLDER] : []),
      ...(step.kind === 'technique' ? this.outputsOf(step).map(({ variable }) => variable) : []),
      ...(step.kind === 'loop' && step.repeat.type === 'forEach' && step.repeat.variable ? [step.repeat.variable] : []),
    ]);
  }

  /** A JSON Schema for what an agent returns: from the declaration, or else from how conditions and loops read it. */
  schemaOf(path: string): JsonObject {
    const variable = this.declared.get(path);
    const tests = this.#tests.filter((test) => test.path === path);
    const below = [...this.#tests.map((test) => test.path), ...this.#lists].filter((other) =>
      other.startsWith(`${path}.`),
    );
    const fields = [...new Set(below.map((other) => rootOf(other.slice(path.length + 1))))].filter(
      (field) => !/^(length|\d+)$/.test(field),
    );
    const [compared, another] = new Set(tests.flatMap(({ value }) => typeOf(value) ?? []));
    const type =
      variable?.type ??
      (this.#lists.includes(path) ? 'array' : fields.length > 0 ? 'object' : another ? undefined : compared);
    const properties = Object.fromEntries(fields.map((field) => [field, this.schemaOf(`${path}.${field}`)]));
    return {
      ...(type && { type: tests.some(({ value }) => value === null) ? [type, 'null'] : type }),
      ...(variable?.values.length ? { enum: [...new Set(variable.values)] } : {}),
      ...(type === 'object' && fields.length > 0 && { properties }),
    };
  }

  /** The expression that a variable starts from, if it is an input. */
  startOf(name: string): string | undefined {
    const input = this.inputs.get(name);
    if (!input) return undefined;
    const standsForUnset =
      input.default !== undefined && (this.initialOf(name) ?? null) === null && typeof input.default !== 'object';
    return standsForUnset
      ? `inputs.${name} == ${celLiteral(input.default ?? '')} ? null : inputs.${name}`
      : `inputs.${name}`;
  }

  /** A variable is an input if the source requires it, a parent passes it, or nothing else could give it a value. */
  #addInputIfNeeded(name: string, isPassed: boolean, isComparedToNull: boolean): void {
    const variable = this.declared.get(name);
    const initial = this.initialOf(name) ?? undefined;
    const isOpen =
      variable &&
      !this.#written.has(name) &&
      (initial !== undefined || (variable.type === 'string' && !isComparedToNull));
    if (name === PLANNING_FOLDER || !(isPassed || variable?.isRequired || isOpen)) return;
    const type = typeOf(initial) ?? variable?.type ?? 'string';
    const isRequired = variable?.isRequired && !this.#written.has(name) && (initial === undefined || initial === '');
    this.inputs.set(name, {
      type,
      ...(!isRequired && { default: initial ?? EMPTY[type] }),
      ...(variable?.description && { description: variable.description }),
    });
  }
}
