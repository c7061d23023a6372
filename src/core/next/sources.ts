import { stepsIn } from '../definition/navigate.ts';
import { isTask, type Step, type Workflow } from '../definition/workflow.ts';
import { latestVisit, visitNamed } from './lookup.ts';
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
        const isFilling = isTask(setter) && setter !== step && Object.hasOwn(setter.sets, name);
        const filler = isFilling && latestVisit(state, scope, setter);
        if (filler) sources.add(filler);
      }
    }
  }
  return [...sources];
}

function settersIn(workflow: Workflow): Step[] {
  const setters =
    settersCache.get(workflow) ??
    [...stepsIn(workflow.steps)].filter(
      (step) => step.kind === 'set' || (isTask(step) && Object.keys(step.sets).length > 0),
    );
  settersCache.set(workflow, setters);
  return setters;
}
