import type { ContentEvent } from '../../runs/content-events.ts';
import { itemsAround } from '../items.ts';
import type { RunState, Visit } from '../state.ts';

/** Applies an event about reviewed content to the run's state. */
export function applyContentEvent(state: RunState, visit: Visit, event: ContentEvent): void {
  switch (event.type) {
    case 'content.observed':
      if (event.moment === 'before') visit.observed = { before: event.places };
      else if (visit.observed) visit.observed.after = event.places;
      return;
    case 'content.removed':
      state.removed.set(event.decision, (state.removed.get(event.decision) ?? new Set<number>()).add(event.index));
      return;
    case 'content.used_without_consent': {
      const gate = state.workflow.all.get(event.gate);
      if (gate && !state.usedWithoutConsent.has(gate)) state.usedWithoutConsent.set(gate, visit);
      return;
    }
    case 'checkout.compared':
      if (visit.kind === 'checkout') visit.own.changed = event.changed;
      return;
    case 'gate.committed':
      if (visit.kind === 'checkpoint') visit.own.committed = event;
      return;
    case 'step.recheck_started':
      startRecheck(state, visit, event.reason);
  }
}

export function startRecheck(state: RunState, visit: Visit, reason: string): void {
  if (visit.kind !== 'run') return;
  state.rechecks.set(visit, reason);
  Object.assign(visit, { status: 'running', error: undefined, refusal: undefined });
  Object.assign(visit.own, { failures: 0, outdatedAttempts: visit.own.attempts.length });
}

/**
 * A check that fails when it is run again ends the run or its item, whatever its `on_error` says, because later steps relied on it
 * passing.
 */
export function finishRecheck(state: RunState, visit: Visit): void {
  const reason = state.rechecks.get(visit) ?? '';
  state.rechecks.delete(visit);
  if (visit.status === 'succeeded') return;
  const status = visit.status === 'stopped' ? 'stopped' : 'failed';
  const why = `Step "${visit.step.id}" ${status} when it ran again, since ${reason}. ${visit.error ?? ''}`.trim();
  const [item] = itemsAround(visit.scope);
  if (item && !item.result) {
    item.failedRecheck = { visit, reason, error: why };
    return;
  }
  state.failedRecheck = { visit, reason };
  state.cancel ??= { exit: { type: 'end', status, reason: why }, includesCleanup: false };
}

export function restartFailedRecheck(state: RunState): void {
  if (state.failedRecheck) startRecheck(state, state.failedRecheck.visit, state.failedRecheck.reason);
  state.failedRecheck = undefined;
}
