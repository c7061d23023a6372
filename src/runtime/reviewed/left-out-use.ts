import { checkoutPath } from '../../core/checkout/folder.ts';
import { ifKnown } from '../../core/next/command.ts';
import { isLeftOut, leftOutItems, visitsIn } from '../../core/next/consent/left-out-items.ts';
import { isOfOutput } from '../../core/next/reads.ts';
import { outputOf, type Scope, type Visit } from '../../core/next/state.ts';
import type { Place } from '../../core/runs/content-events.ts';
import { reviewsStep } from '../../core/workflow/data-flow.ts';
import { groupsAround } from '../../core/workflow/navigate.ts';
import { isTask } from '../../core/workflow/step-kinds.ts';
import type { CheckpointStep } from '../../core/workflow/workflow.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { isSamePlace, projectPath, reviewedPaths } from './places.ts';
import { refersToPath, type Use } from './use.ts';

/**
 * Whether a step refers to what a gate reviews in an independent item that did not go past it. The approvals of the
 * other items do not cover that content.
 */
export function usesLeftOutItem(run: ActiveRun, visit: Visit, use: () => Use, gate: CheckpointStep): boolean {
  if (!gate.reviews?.length || ![...groupsAround(gate)].some(({ independent }) => independent)) return false;
  const { state, runtime } = run;
  const items = leftOutItems(state, gate, visit);
  const readsOne = use().reads.some((read) => {
    const isOwn = state.workflow.all.get(read.step.address) === read.step;
    if (!isOwn || !isOfOutput(read) || !reviewsStep(gate, read.step)) return false;
    // Nothing records which items a variable was filled from.
    return read.isCopy ? items.length > 0 : read.visit !== undefined && isLeftOut(state, read.visit.scope, gate, visit);
  });
  if (readsOne || items.length === 0) return readsOne;

  // A file that all the items share is covered by the approval of any of them, for as long as it stays the same.
  const approved = [...state.gates.around(visit, (step) => step === gate)]
    .filter(({ scope }) => !isLeftOut(state, scope, gate, visit))
    .flatMap(({ own }) => own.approval?.content ?? []);
  const places = items
    .flatMap((item) => placesOf(run, item, gate))
    .filter((place) => !approved.some((subject) => isSamePlace(subject, place)));
  const outputs = items
    .flatMap(visitsIn)
    .flatMap((inner) => (isTask(inner) && reviewsStep(gate, inner.step) && outputOf(inner)) || []);
  return [
    ...places.map(({ path }) => runtime.project.expand(path)),
    ...outputs.map((attempt) => runtime.evidence.outputDir(attempt)),
  ].some((path) => refersToPath(run, use(), path));
}

/** The files and trees that a gate was asked about in an item, or would have been. */
function placesOf(run: ActiveRun, item: Scope, gate: CheckpointStep): Place[] {
  const asked = visitsIn(item).flatMap((visit) =>
    visit.kind === 'checkpoint' && visit.step === gate ? (visit.own.answer?.content ?? []) : [],
  );
  const context = run.context({ scope: item, list: gate.list });
  const expected = reviewedPaths(gate).flatMap(({ type, path }) =>
    ifKnown(() => ({ type, path: projectPath(run, path, context) })),
  );
  const checkouts = visitsIn(item).flatMap((visit): Place[] =>
    visit.kind === 'checkout' && reviewsStep(gate, visit.step)
      ? [{ type: 'git', path: checkoutPath(run.state.created, visit) }]
      : [],
  );
  return [...asked.filter((subject) => subject.type !== 'step'), ...expected, ...checkouts];
}
