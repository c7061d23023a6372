import { constantOf } from '../../expression/expression.ts';
import { textOf } from '../../json/spelling.ts';
import type { Complaint } from '../../yaml/yaml-file.ts';
import { groupsAround } from '../navigate.ts';
import type { Step, Workflow } from '../workflow.ts';

/** A step that asks for a lock, with the locks that are held around it. */
interface Nesting {
  workflow: Workflow;
  step: Step;
  name: string;
  held: string[];
  /** The workflow whose run leads to the step. It differs from `workflow` for a step of a child. */
  top: Workflow;
}

/**
 * Finds the deadlocks among locks whose names are written out. Those among computed names are broken when they happen.
 * Each complaint comes with the name of the workflow whose file it is about.
 */
export function* deadlockRules(workflows: Map<string, Workflow>): Generator<[string, Complaint]> {
  const nestings = [...workflows.values()].flatMap((top) => [...nestingsIn(workflows, top, top, [], new Set())]);
  const reported = new Set<Step>();
  for (const nesting of nestings) {
    const fault = reported.has(nesting.step) ? undefined : faultIn(nesting, nestings);
    if (!fault) continue;
    reported.add(nesting.step);
    yield [nesting.workflow.name, { at: [...nesting.step.at, 'lock'], rule: 'deadlock', ...fault }];
  }
}

function faultIn(nesting: Nesting, all: Nesting[]): { problem: string; fix: string } | undefined {
  const { name, held, step, top, workflow } = nesting;
  if (held.includes(name)) {
    const holder = top === workflow ? 'a step around it' : `a step of "${top.name}" that runs it`;
    const problem = `"${step.id}" would wait for ever for the lock "${name}", which ${holder} holds.`;
    return { problem, fix: 'Remove one of the two locks, or give them different names.' };
  }
  // Two steps that are both inside a third lock never run at the same time, so their order does not matter.
  const concurrent = all.filter((other) => !other.held.some((lock) => held.includes(lock)));
  const reached = new Set([name]);
  for (const lock of reached) {
    for (const other of concurrent.filter((it) => it.held.includes(lock))) {
      reached.add(other.name);
      if (!held.includes(other.name)) continue;
      const opposite = `"${other.step.id}" of "${other.workflow.name}" takes "${other.name}" inside "${lock}"`;
      const problem = `"${step.id}" takes the lock "${name}" inside "${other.name}", and ${opposite}. They could wait for each other for ever.`;
      return { problem, fix: 'Take locks in the same order everywhere.' };
    }
  }
  return undefined;
}

function* nestingsIn(
  workflows: Map<string, Workflow>,
  top: Workflow,
  workflow: Workflow,
  above: string[],
  seen: Set<string>,
): Generator<Nesting> {
  // A workflow may run itself, so each is read only once for each set of locks around it.
  const visit = JSON.stringify([workflow.name, ...new Set(above)]);
  if (seen.has(visit)) return;
  seen.add(visit);
  for (const step of workflow.all.values()) {
    if (!step.lock && step.kind !== 'workflow') continue;
    const held = [...above, ...[...groupsAround(step)].flatMap(nameOf)];
    if (held.length > 0) for (const name of nameOf(step)) yield { workflow, step, name, held, top };
    const child = step.kind === 'workflow' && workflows.get(step.workflow);
    const aroundChild = [...held, ...nameOf(step)];
    if (child && aroundChild.length > 0) yield* nestingsIn(workflows, top, child, aroundChild, seen);
  }
}

function nameOf({ lock }: Step): string[] {
  const name = constantOf(lock);
  return name === undefined ? [] : [textOf(name)];
}
