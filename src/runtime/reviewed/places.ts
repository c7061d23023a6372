import { resolve } from 'node:path';
import { checkoutPath } from '../../core/checkout/folder.ts';
import type { Subject } from '../../core/decisions/decision.ts';
import type { Computed, Context } from '../../core/expression/expression.ts';
import { render } from '../../core/expression/template.ts';
import { ifKnown } from '../../core/next/command.ts';
import { latestVisit, stepTowards } from '../../core/next/lookup.ts';
import { isOfOutput } from '../../core/next/reads.ts';
import { type Scope, scopesAround, type Visit } from '../../core/next/state.ts';
import type { Place } from '../../core/runs/content-events.ts';
import { reviewedCheckouts, reviewsStep } from '../../core/workflow/data-flow.ts';
import type { CheckpointStep, Step } from '../../core/workflow/workflow.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { refersToPath, refersToPlace, type Use } from './use.ts';

/** The entries of a gate's `reviews` that name a file or a git tree. */
export function reviewedPaths({ reviews = [] }: CheckpointStep): { type: Place['type']; path: Computed }[] {
  return reviews.flatMap((review) => {
    if ('step' in review) return [];
    return 'file' in review ? { type: 'file', path: review.file } : { type: 'git', path: review.git };
  });
}

/** Evaluates a path from the workflow's folder, and returns it relative to the project. */
export function projectPath({ runtime, folder }: ActiveRun, path: Computed, context: Context): string {
  return runtime.project.shorten(resolve(folder, render(path, context)));
}

/** The files and trees that a gate reviews or will review, as far as their paths are known at a visit. */
export function placesReviewed(run: ActiveRun, visit: Visit, gate: CheckpointStep): Place[] {
  const expected = reviewedPaths(gate).flatMap(({ type, path }) =>
    pathsAt(run, visit, gate, path).map((known) => ({ type, path: known })),
  );
  const asked = answeredContent(run, visit, gate).filter((subject) => subject.type !== 'step');
  const checkouts = reviewedCheckouts(gate).flatMap((step): Place[] => {
    const made = latestVisit(run.state, visit.scope, step);
    return made ? [{ type: 'git', path: checkoutPath(run.state.created, made) }] : [];
  });
  return uniquePlaces([...asked, ...expected, ...checkouts]);
}

/**
 * Evaluates a path from another step's definition. From outside that step's loop, there is one result for each item.
 */
export function pathsAt(run: ActiveRun, visit: Visit, other: Step, path: Computed): string[] {
  const { state } = run;
  const shared = [...scopesAround(visit.scope)].find(({ list }) => stepTowards(list, other)) ?? state.main;
  const inner = (scope: Scope): boolean => scope.list === other.list && [...scopesAround(scope)].includes(shared);
  const scopes = shared.list === other.list ? [] : [...state.scopes.values()].filter(inner);
  return (scopes.length > 0 ? scopes : [shared]).flatMap((scope) =>
    ifKnown(() => projectPath(run, path, run.context({ scope, list: other.list }))),
  );
}

export function uniquePlaces(places: Place[]): Place[] {
  return [...new Map(places.map(({ type, path }) => [`${type} ${path}`, { type, path }])).values()];
}

export function isSamePlace(subject: Subject | Place, { type, path }: Place): boolean {
  return subject.type === type && subject.path === path;
}

/** Whether a step refers to anything that a gate reviews. `visit` is that step, or the one that started its run. */
export function refersToReviewed(run: ActiveRun, visit: Visit, use: Use, gate: CheckpointStep): boolean {
  const ownReads = use.reads.filter(({ step }) => run.state.workflow.all.get(step.address) === step);
  return (
    ownReads.some((read) => isOfOutput(read) && reviewsStep(gate, read.step)) ||
    [...answeredContent(run, visit, gate), ...placesReviewed(run, visit, gate)].some((subject) =>
      refersToSubject(run, use, subject),
    )
  );
}

export function refersToSubject(run: ActiveRun, use: Use, subject: Subject): boolean {
  if (subject.type !== 'step') return refersToPlace(run, use, subject);
  return subject.dir !== undefined && refersToPath(run, use, run.runtime.evidence.outputDir({ dir: subject.dir }));
}

function answeredContent({ state }: ActiveRun, visit: Visit, gate: CheckpointStep): Subject[] {
  return [...state.gates.around(visit, (step) => step === gate)].flatMap(({ own }) => own.answer?.content ?? []);
}
