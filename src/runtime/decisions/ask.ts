import type { Draft } from '../../core/next/questions.ts';
import { newId } from '../../host/ids.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { prepareReminder, prepareTimer } from './prepare-timer.ts';

/** Opens a decision in a run that this process owns. */
export function ask(run: ActiveRun, draft: Draft, id = newId('d')): void {
  const question = prepareReminder(run.runtime, prepareTimer(run.runtime, { id, ...draft }));
  run.ledger.stage({ type: 'decision.opened', question });
}
