import { StepError } from '../../errors.ts';
import { sha256 } from '../../hash.ts';
import { visitId, visitIdsAround } from '../../waiting/lock-queue.ts';
import { lockName } from '../../waiting/wait-values.ts';
import { type Command, contextOf, type Frame, record } from '../command.ts';
import { expandGroupVisit } from '../lookup.ts';
import { type RunState, scopesAround, type Visit } from '../state.ts';

/**
 * What a visit must do to get the locks that it needs before it may work. Undefined if it has them. Throws a `StepError`
 * if one has been refused.
 */
export function nextForLocks(frame: Frame, visit: Visit): Command[] | undefined {
  const { state } = frame;
  const isRecheck = state.rechecks.has(visit);
  if (!isRecheck && !visit.step.lock) return undefined;
  if (frame.isEnding && !hasCleanupToRun(state, visit)) return undefined;
  // A check that runs again may be in groups that have ended, and it needs their locks again too.
  for (const holder of isRecheck ? visitsAround(visit).reverse() : [visit]) {
    const { step, scope, path, lock } = holder;
    if (!step.lock || lock?.status === 'held') continue;
    if (lock?.status === 'refused') throw new StepError(lock.error);
    const name = lock?.name ?? lockName(step.lock.evaluate(contextOf(frame, { scope })));
    const lender = isRecheck && [...state.locks].find((it) => it.lock?.name === name && it.lock.status === 'held');
    // Nothing else in the run starts during such a check, so it can use a lock that the run holds for an idle step.
    if (lender && !expandGroupVisit(lender).some((leaf) => frame.busy.has(leaf.path))) continue;
    if (lender || lock?.status === 'waiting') return [];
    const { run, ancestors } = state.created;
    const blocked = isRecheck ? [...state.locks] : visitsAround(holder).filter((it) => it !== holder && it.lock);
    const inside = [...ancestors.flatMap(visitIdsAround), ...blocked.map((it) => visitId({ run, path: it.path }))];
    return record({ type: 'lock.requested', path, request: (lock?.request ?? 0) + 1, name, key: sha256(name), inside });
  }
  return undefined;
}

/** Releases the lock of a visit that has ended. Undefined if there is none to release. */
export function releaseEndedLock({ locks, rechecks }: RunState): Command[] | undefined {
  const rechecking = new Set([...rechecks.keys()].flatMap(visitsAround));
  for (const visit of locks)
    if (visit.status !== 'running' && !rechecking.has(visit))
      return record({ type: 'lock.released', path: visit.path });
  return undefined;
}

/** A visit and the groups around it, innermost first. */
function visitsAround(visit: Visit): Visit[] {
  return [visit, ...[...scopesAround(visit.scope)].flatMap(({ group }) => group ?? [])];
}

/** A visit that is ending starts nothing, and so needs no lock, unless it has a child run with `finally` steps to run. */
function hasCleanupToRun({ cancel }: RunState, visit: Visit): boolean {
  if (cancel?.includesCleanup || visit.lock?.status === 'refused') return false;
  return expandGroupVisit(visit).some((leaf) => leaf.kind === 'workflow' && leaf.own.run && !leaf.own.result);
}
