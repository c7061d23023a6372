import { isConsentOfPerson } from '../../decisions/decision.ts';
import { lazyMap, toCel } from '../../expression/cel.ts';
import type { Computed, Context } from '../../expression/expression.ts';
import { EMPTY_CONTEXT } from '../../expression/expression.ts';
import { render } from '../../expression/template.ts';
import type { Json, JsonObject } from '../../json/json.ts';
import { memoize } from '../../memoize.ts';
import type { EvidenceRef } from '../../runs/run-events.ts';
import { reviewingGates } from '../../workflow/data-flow.ts';
import { contains, groupsAround } from '../../workflow/navigate.ts';
import type { CheckpointStep, ChildStep, GroupStep, Step, Workflow } from '../../workflow/workflow.ts';
import { ifKnown } from '../command.ts';
import type { RunState, Visit } from '../state.ts';

/** A run's own workflow and its children's, by name. */
type Workflows = ReadonlyMap<string, { workflow: Workflow }>;

/** A path that a gate will review, relative to the folder of the named workflow. */
export interface PredictedTree {
  workflow: string;
  path: string;
}

/** The `git` paths of each of a workflow's gates that has any. */
export const gitReviewsOf = memoize((workflow: Workflow): Map<Step, Computed[]> => {
  const found = new Map<Step, Computed[]>();
  for (const gate of reviewingGates(workflow)) {
    const paths = gate.reviews?.flatMap((review) => ('git' in review ? [review.git] : [])) ?? [];
    if (paths.length > 0) found.set(gate, paths);
  }
  return found;
});

/**
 * The git trees that the gates of a workflow and its children will review, as far as their paths can be computed at the
 * step `from`. `contextFor` gives the values that a step's expressions would see at this point.
 */
export function* predictReviewedTrees(
  workflows: Workflows,
  workflow: Workflow,
  contextFor: (step: Step) => Context,
  from?: Step,
  above: Workflow[] = [],
): Generator<PredictedTree> {
  for (const step of workflow.all.values()) {
    const paths = gitReviewsOf(workflow).get(step) ?? [];
    const child = step.kind === 'workflow' ? workflows.get(step.workflow)?.workflow : undefined;
    if (paths.length === 0 && (!child || above.includes(child))) continue;
    const loopsAhead = [...groupsAround(step)].filter((group) => !from || !contains(group, from)).reverse();
    for (const context of loopsAhead.reduce(forEachItem, [contextFor(step)])) {
      for (const path of paths.flatMap((value) => ifKnown(() => render(value, context))))
        if (path) yield { workflow: workflow.name, path };
      if (step.kind !== 'workflow' || !child) continue;
      const atStart = childContext(step, child, context);
      yield* predictReviewedTrees(workflows, child, () => atStart, undefined, [...above, child]);
    }
  }
}

/** What a person consented to at the same gate in the latest earlier pass of a loop, so that it is not shown again. */
export function approvedInEarlierPass(
  state: RunState,
  gate: Visit<CheckpointStep>,
  base: EvidenceRef,
): EvidenceRef | undefined {
  const gates = [...state.decisions.values()].filter((decision) => decision.kind === 'checkpoint');
  const earlier = gates.findLast((decision) => {
    const { address, path, renews, content } = decision;
    const asked = state.visits.get(renews?.gate ?? path);
    const isOfTree = content?.some((item) => item.type === 'git' && item.base?.path === base.path);
    return address === gate.step.address && asked?.scope !== gate.scope && isConsentOfPerson(decision) && isOfTree;
  });
  return earlier?.content?.flatMap(
    (item) => (item.type === 'git' && item.base?.path === base.path && item.shown) || [],
  )[0];
}

function forEachItem(contexts: Context[], { loop }: GroupStep): Context[] {
  if (loop?.type !== 'for_each') return contexts;
  return contexts.flatMap((context) => {
    const [items] = ifKnown(() => loop.items.evaluate(context));
    if (!Array.isArray(items)) return [withValues(context, { item: undefined, index: undefined })];
    return items.slice(0, loop.max).map((item, index) => withValues(context, { item, index }));
  });
}

function childContext(step: ChildStep, child: Workflow, context: Context): Context {
  const given = knownValues(step.inputs, context);
  const defaults = Object.entries(child.inputs).flatMap(([name, input]) =>
    input.default === undefined || Object.hasOwn(step.inputs, name) ? [] : [[name, input.default]],
  );
  const start = withValues(EMPTY_CONTEXT, { inputs: { ...Object.fromEntries(defaults), ...given } });
  return withValues(start, { vars: knownValues(child.vars, start) });
}

function knownValues(fields: Record<string, Computed>, context: Context): JsonObject {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([name, field]) => ifKnown(() => [name, field.evaluate(context)])),
  );
}

function withValues({ values, misses }: Context, more: Record<string, Json | undefined>): Context {
  const get = (name: string): unknown => {
    const value = more[name];
    return Object.hasOwn(more, name) ? (value === undefined ? undefined : toCel(value)) : values.get(name);
  };
  return { values: lazyMap(() => [...new Set([...values.keys(), ...Object.keys(more)])], get), misses };
}
