import { groupBy } from '../../group-by.ts';
import { memoize } from '../../memoize.ts';
import { stepsIn } from '../../workflow/navigate.ts';
import { isTask, variablesSetBy } from '../../workflow/step-kinds.ts';
import type { Step, StepList, Workflow } from '../../workflow/workflow.ts';
import { latestVisit, visitNamed } from '../lookup.ts';
import type { RunState, Visit } from '../state.ts';

/** Where a value can come from: `steps.id` as seen from a list, or a task whose `sets` fills a variable. */
type Source = { list: StepList; id: string } | { task: Step };

interface Variables {
  setters: Map<string, { name: string; setter: Step }[]>;
  /** A cache of each variable's sources, filled on demand. */
  sources: Map<string, Source[]>;
}

/** The visits whose output a visit's expressions read, directly or through variables. */
export function sourcesOf(state: RunState, { step, scope }: Visit): Visit[] {
  const indirect = namesUnder('vars', step).flatMap((name) => sourcesOfVariable(state.workflow, name));
  const visits = [...stepsReadBy(step), ...indirect].map((source) =>
    'task' in source ? latestVisit(state, scope, source.task) : visitNamed(state, scope, source.list, source.id),
  );
  return [...new Set(visits)].filter((visit): visit is Visit => visit !== undefined && visit.step !== step);
}

function sourcesOfVariable(workflow: Workflow, variable: string): Source[] {
  const { setters, sources } = variablesOf(workflow);
  const known = sources.get(variable);
  if (known) return known;
  const found: Source[] = [];
  const names = new Set([variable]);
  for (const name of names) {
    for (const { setter } of setters.get(name) ?? []) {
      found.push(...(isTask(setter) ? [{ task: setter }] : stepsReadBy(setter)));
      if (!isTask(setter)) for (const read of namesUnder('vars', setter)) names.add(read);
    }
  }
  sources.set(variable, found);
  return found;
}

const variablesOf = memoize((workflow: Workflow): Variables => {
  const assignments = [...stepsIn(workflow.steps)]
    .filter(({ kind }) => kind !== 'checkpoint')
    .flatMap((setter) => variablesSetBy(setter).map((name) => ({ name, setter })));
  return { setters: groupBy(assignments, ({ name }) => name), sources: new Map() };
});

function stepsReadBy(step: Step): Source[] {
  return namesUnder('steps', step).map((id) => ({ list: step.list, id }));
}

function namesUnder(root: 'steps' | 'vars', { references }: Step): string[] {
  return references.flatMap(([from, name]) => (from === root && name !== undefined ? [name] : []));
}
