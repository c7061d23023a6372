import type { ChildStep } from '../definition/workflow.ts';
import { isAwaitingRenewal } from './approvals.ts';
import { abandon, type Command, type Frame, fail, finish, stop } from './command.ts';
import type { Visit } from './state.ts';

export function nextInChild({ state, winding }: Frame, visit: Visit<ChildStep>): Command[] {
  const { run, result, moves, parked } = visit.own;
  if (result?.status === 'succeeded') return finish(visit, 'succeeded');
  if (winding && (!run || result?.status === 'cancelled')) return abandon(visit);
  if (result) {
    const cause =
      `the child run ${run?.id} of "${visit.step.workflow}" ended as ${result.status}. ${result.error ?? ''}`.trim();
    return result.status === 'failed' ? fail(visit, cause) : stop(visit, `At "${visit.step.id}", ${cause}`);
  }
  const cancel = winding && !parked?.cancelled;
  const isWaiting = run ? parked?.moves === moves : isAwaitingRenewal(state, visit);
  return isWaiting && !cancel ? [] : [{ type: 'child', visit, cancel }];
}
