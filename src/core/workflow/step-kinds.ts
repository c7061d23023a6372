import type { Computed } from '../expression/expression.ts';
import type { GroupStep, Step, StepList, TaskStep, Workflow } from './workflow.ts';

export type StepKind = Step['kind'];

interface Traits<S extends Step> {
  /** The step starts a process, in attempts that leave evidence. */
  isTask: S extends TaskStep ? true : false;
  /** The step has other steps inside it. */
  hasBody: S extends { body: StepList } ? true : false;
  /** Once the step has run, the run never simply goes on to the step below it. */
  alwaysJumps: boolean;
}

/**
 * Code that handles several kinds in the same way uses this table, or switches over every kind with no default. Either
 * way, the compiler lists each place where a new kind needs a decision. Compare `kind` directly only to find one
 * particular kind.
 */
const TRAITS: { [S in Step as S['kind']]: Traits<S> } = {
  run: { isTask: true, hasBody: false, alwaysJumps: false },
  checkout: { isTask: true, hasBody: false, alwaysJumps: false },
  agent: { isTask: true, hasBody: false, alwaysJumps: false },
  checkpoint: { isTask: false, hasBody: false, alwaysJumps: false },
  group: { isTask: false, hasBody: true, alwaysJumps: false },
  workflow: { isTask: false, hasBody: false, alwaysJumps: false },
  set: { isTask: false, hasBody: false, alwaysJumps: false },
  wait: { isTask: false, hasBody: false, alwaysJumps: false },
  goto: { isTask: false, hasBody: false, alwaysJumps: true },
  stop: { isTask: false, hasBody: false, alwaysJumps: true },
};

/** Takes a step, or a visit to one. */
export function isTask<T extends { kind: StepKind }>(it: T | undefined): it is Extract<T, { kind: TaskStep['kind'] }> {
  return it !== undefined && TRAITS[it.kind].isTask;
}

export function hasBody(step: Step): step is GroupStep {
  return TRAITS[step.kind].hasBody;
}

export function alwaysJumps(step: Step): boolean {
  return TRAITS[step.kind].alwaysJumps;
}

/** The names of the variables that a step may set. */
export function variablesSetBy(step: Step): string[] {
  switch (step.kind) {
    case 'checkout':
    case 'run':
    case 'agent':
      return Object.keys(step.sets);
    case 'checkpoint':
      return step.options.flatMap(({ set }) => Object.keys(set));
    case 'set':
      return Object.keys(step.values);
    case 'group':
    case 'workflow':
    case 'wait':
    case 'goto':
    case 'stop':
      return [];
  }
}

/** The paths that a task's definition says it works in or writes to. */
export function workingPathsOf(step: TaskStep): Computed[] {
  const workdir = step.workdir ? [step.workdir] : [];
  switch (step.kind) {
    case 'checkout':
    case 'run':
      return workdir;
    case 'agent':
      return [...workdir, ...step.writes];
  }
}

/** What the workflow tells a task to do: a script's command, or an agent's prompt as it was written. */
export function sourceTextOf(step: TaskStep): string {
  switch (step.kind) {
    case 'run':
      return step.command;
    case 'agent':
      return step.promptSource;
    case 'checkout':
      return step.source;
  }
}

/** Whether a workflow has a gate, an outcome or a checkout. Without one, no content is ever reviewed or checked. */
export function mayReview({ all, outcomes }: Workflow): boolean {
  return outcomes.length > 0 || [...all.values()].some(({ kind }) => kind === 'checkpoint' || kind === 'checkout');
}
