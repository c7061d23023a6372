import { checkoutDir } from '../../core/checkout/folder.ts';
import { StepError } from '../../core/errors.ts';
import { sharedDepth } from '../../core/next/consent/answered-gates.ts';
import { latestVisit } from '../../core/next/lookup.ts';
import type { Visit } from '../../core/next/state.ts';
import { groupsAround } from '../../core/workflow/navigate.ts';
import type { Step } from '../../core/workflow/workflow.ts';
import { hasChanged } from '../../host/git/index.ts';
import { treeAt } from '../decisions/git-content.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { recordedBase } from '../git/git-bases.ts';
import { refersToPath, useOf } from '../reviewed/use.ts';

/**
 * After a step, records whether each checkout that it could have written differs from its base. `next` reads nothing
 * from the disk, so this is what `steps.ID.changed` gives.
 */
export async function recordChanged(run: ActiveRun, visit: Visit): Promise<void> {
  const { state, runtime, definition } = run;
  if (visit.kind === 'checkout' || !mayReadChanged(definition)) return;

  for (const checkout of checkoutsInReach(run, visit)) {
    const folder = runtime.evidence.path(checkoutDir(state.created, checkout));
    const base = recordedBase(run, folder);
    if (checkout.kind !== 'checkout' || checkout.status !== 'succeeded' || !base) continue;
    // A tree that cannot be read counts as changed, so that its gate is reached and says what is wrong.
    const changed = await hasChanged(treeAt(runtime, folder), JSON.parse(runtime.evidence.readVerified(base))).catch(
      (error) => {
        if (error instanceof StepError) return true;
        throw error;
      },
    );
    if (changed !== (checkout.own.changed ?? false))
      run.ledger.stage({ type: 'checkout.compared', path: checkout.path, changed });
  }
}

/**
 * Reading a tree is slow, so it is done only for a workflow that may ask. Its text is searched because a reference
 * through a macro, as in `items.filter(it, it.steps.repo.changed)`, is not among a step's references.
 */
export function mayReadChanged({ yaml, texts }: ActiveRun['definition']): boolean {
  return [yaml, ...Object.values(texts)].some((text) => /\bchanged\b/.test(text));
}

/** The checkouts of the visit's own loop items, and those of other items that it refers to. */
function checkoutsInReach(run: ActiveRun, visit: Visit): Set<Visit> {
  const { state, runtime } = run;
  const steps = [...state.workflow.all.values()].filter(({ kind }) => kind === 'checkout');
  const isInOtherLoop = (step: Step): boolean =>
    [...groupsAround(step)].filter(({ loop }) => loop?.type === 'for_each').length > sharedDepth(step, visit.step);
  const own = steps.flatMap((step) => latestVisit(state, visit.scope, step) ?? []);
  if (!steps.some(isInOtherLoop)) return new Set(own);

  const use = useOf(run, visit);
  const isNamed = (other: Visit): boolean =>
    other.kind === 'checkout' && refersToPath(run, use, runtime.evidence.path(checkoutDir(state.created, other)));
  return new Set([...own, ...[...state.visits.values()].filter(isNamed)]);
}
