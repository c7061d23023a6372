import { stepsIn } from '../definition/navigate.ts';
import type { Step, Workflow } from '../definition/workflow.ts';
import { visitNamed } from './lookup.ts';
import type { RunState, Visit } from './state.ts';

const settersCache = new WeakMap<Workflow, Step[]>();

/** The visits whose output a visit's expressions read, at first hand or through variables. */
export function sourcesOf(state: RunState, { step, scope }: Visit): Visit[] {
  const sources = new Set<Visit>();
  const readers = new Set([step]);
  for (const { references, list } of readers) {
    for (const [root, name] of references) {
      if (name === undefined) continue;
      const source = root === 'steps' ? visitNamed(state, scope, list, name) : undefined;
      if (source && source.step !== step) sources.add(source);
      for (const setter of root === 'vars' ? settersIn(state.workflow) : []) {
        if (setter.kind === 'set' && Object.hasOwn(setter.values, name)) readers.add(setter);
      }
    }
  }
  return [...sources];
}

function settersIn(workflow: Workflow): Step[] {
  const setters = settersCache.get(workflow) ?? [...stepsIn(workflow.steps)].filter(({ kind }) => kind === 'set');
  settersCache.set(workflow, setters);
  return setters;
}
