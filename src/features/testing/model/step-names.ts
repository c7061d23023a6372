import { addressOf } from '../../../core/runs/paths.ts';
import type { RunCreated } from '../../../core/runs/run-events.ts';
import type { Step, Workflow } from '../../../core/workflow/workflow.ts';

/** A workflow and its children, by name. */
export type Family = ReadonlyMap<string, { workflow: Workflow }>;

/** A step of a workflow or of a child. In a child, its full name starts with that of the step that runs the child. */
export interface NamedStep {
  name: string;
  step: Step;
  /** The `workflow` steps that lead to it, outermost first. */
  callers: Step[];
}

/** Every step that a run of a workflow can reach. A workflow that runs itself is listed once. */
export function stepsOf(family: Family, workflow: string, callers: Step[] = [], above: string[] = []): NamedStep[] {
  const steps = above.includes(workflow) ? [] : [...(family.get(workflow)?.workflow.all.values() ?? [])];
  return steps.flatMap((step) => [
    { name: [...callers, step].map(({ address }) => address).join('/'), step, callers },
    ...(step.kind === 'workflow' ? stepsOf(family, step.workflow, [...callers, step], [...above, workflow]) : []),
  ]);
}

/** The full name of the step that a visit is to. */
export function fullName({ ancestors }: Pick<RunCreated, 'ancestors'>, path: string): string {
  return [...ancestors, { path }].map((visit) => addressOf(visit.path)).join('/');
}

/** Matches the keys of a test to steps. A key is a step's full name, or else the end of one, such as its id. */
export class StepNames {
  readonly all: NamedStep[];
  readonly #full: Set<string>;

  constructor(all: NamedStep[]) {
    this.all = all;
    this.#full = new Set(all.map(({ name }) => name));
  }

  stepsNamed(key: string): NamedStep[] {
    return this.all.filter(({ name }) => this.#matches(key, name));
  }

  /** The longest of some keys that names a step. */
  keyFor(keys: string[], name: string): string | undefined {
    return keys.filter((key) => this.#matches(key, name)).sort((a, b) => b.length - a.length)[0];
  }

  /** A step's id, if that names no other step, and otherwise its full name. */
  shortest(name: string): string {
    const id = name.slice(name.lastIndexOf('/') + 1);
    const [only, other] = this.stepsNamed(id);
    return only && !other && this.#matches(id, name) ? id : name;
  }

  #matches(key: string, name: string): boolean {
    // Inside a workflow that runs itself, a name is longer than any that is listed.
    return key === name || (name.endsWith(`/${key}`) && !(this.#full.has(key) && this.#full.has(name)));
  }
}
