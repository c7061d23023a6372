import { StepError } from '../../core/errors.ts';
import { memoize } from '../../core/memoize.ts';
import type { Visit } from '../../core/next/state.ts';
import type { Observed, Place } from '../../core/runs/content-events.ts';
import { fieldsBehind, reviewingGates } from '../../core/workflow/data-flow.ts';
import { expandGroup } from '../../core/workflow/navigate.ts';
import { isTask } from '../../core/workflow/step-kinds.ts';
import type { Step, Workflow } from '../../core/workflow/workflow.ts';
import { statOf } from '../../host/files/files.ts';
import { hashOf, MISSING } from '../decisions/content.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { recordedBase } from '../git/git-bases.ts';
import { pathsAt, placesReviewed, uniquePlaces } from './places.ts';
import { refersToPlace, type Use } from './use.ts';

/** The steps that an outcome's `check` may read. */
export const stepsBehindOutcomes = memoize((workflow: Workflow): Set<Step> => {
  const references = workflow.outcomes.flatMap(({ check }) => check?.references ?? []);
  return new Set(fieldsBehind(workflow, workflow.steps, references).flatMap(({ step }) => expandGroup(step)));
});

/**
 * Before a step that an outcome depends on, hashes the content that the step refers to, if a gate reviews it or an
 * agent works on it.
 */
export async function observeBefore(run: ActiveRun, visit: Visit, use: () => Use): Promise<void> {
  const { workflow } = run.state;
  // After a failed attempt, what is there may be that attempt's own work.
  const isRepeat = isTask(visit) && visit.own.attempts.length > visit.own.outdatedAttempts;
  if (isRepeat || !stepsBehindOutcomes(workflow).has(visit.step)) return;
  const reviewed = reviewingGates(workflow).flatMap((gate) => placesReviewed(run, visit, gate));
  const worked = [...workflow.all.values()].flatMap((step) => treesWorkedIn(run, visit, step));
  const places = uniquePlaces([...reviewed, ...worked]).filter((place) => refersToPlace(run, use(), place));
  const present = (await observe(run, places)).filter(({ hash }) => hash !== MISSING);
  if (present.length > 0)
    run.ledger.stage({ type: 'content.observed', path: visit.path, moment: 'before', places: present });
}

export async function observeAfter(run: ActiveRun, { path, observed }: Visit): Promise<void> {
  if (observed)
    run.ledger.stage({ type: 'content.observed', path, moment: 'after', places: await observe(run, observed.before) });
}

/** The `workdir` of an agent step, as a git tree. `observe` drops it if it is not one. */
export function treesWorkedIn(run: ActiveRun, visit: Visit, step: Step): Place[] {
  const paths = step.kind === 'agent' && step.workdir ? pathsAt(run, visit, step, step.workdir) : [];
  return paths.map((path) => ({ type: 'git', path }));
}

/**
 * Hashes places, and leaves out any that cannot be read. A gate reports that error itself, and a `workdir` need not be
 * a git tree.
 */
export async function observe(run: ActiveRun, places: Place[]): Promise<Observed[]> {
  const { runtime } = run;
  const observed: Observed[] = [];
  for (const { type, path } of places) {
    try {
      const whole = runtime.project.expand(path);
      const subject = type === 'git' ? { type, path, base: recordedBase(run, whole) } : { type, path };
      const writtenAt = type === 'file' ? statOf(whole)?.mtimeMs : undefined;
      observed.push({ type, path, hash: await hashOf(runtime, subject), writtenAt });
    } catch (error) {
      if (!(error instanceof StepError)) throw error;
    }
  }
  return observed;
}
