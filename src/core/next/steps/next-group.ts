import { StepError } from '../../errors.ts';
import { evaluateCondition } from '../../expression/expression.ts';
import { type Json, typeName } from '../../json/json.ts';
import { count } from '../../text/words.ts';
import type { GroupStep } from '../../workflow/workflow.ts';
import { abandon, type Command, contextOf, type Frame, finish, record, recordable } from '../command.ts';
import { retryIfAllowed, waitBeforeRetry } from '../retry.ts';
import type { Visit } from '../state.ts';
import { endItems, type NextInScope, nextInItems } from './next-items.ts';

/**
 * When one branch leaves a parallel group, the attempts that are running in the others finish, since ending them
 * halfway could do harm. Nothing new starts there, and their questions are withdrawn.
 */
export function nextInGroup(frame: Frame, visit: Visit<GroupStep>, nextInScope: NextInScope): Command[] {
  const { active, exit, scopes, items } = visit.own;
  if (exit || frame.isEnding) return endGroup(frame, visit, nextInScope);
  const delay = waitBeforeRetry(frame, visit);
  if (delay) return delay;

  const { loop, independent } = visit.step;
  if (loop?.type === 'for_each' && !items) {
    const listed = { path: visit.path, items: listItems(frame, visit) };
    return record({ type: 'loop.listed', ...listed, ...(independent && { independent }) });
  }
  if (independent) return nextInItems(frame, visit, nextInScope);
  if (active.size < (visit.step.parallel ?? 1) && hasMore(frame, visit)) {
    // Return only this command, so that no branch can end the group before the new scope is recorded.
    return record({ type: 'scope.opened', path: visit.path, index: scopes.length });
  }
  return active.size > 0 ? (nextInScopes(frame, visit, nextInScope) ?? []) : finish(visit, 'succeeded');
}

/** Undefined if none of a group's scopes has anything open or anything to start. */
function nextInScopes(frame: Frame, { own }: Visit<GroupStep>, nextInScope: NextInScope): Command[] | undefined {
  const open = [...own.active].map((scope) => nextInScope(frame, scope)).filter((commands) => commands !== undefined);
  return open.length > 0 ? open.flat() : undefined;
}

/** `retry` and `on_error` apply only to a failure. They never undo a rejection or a cancellation. */
function endGroup(frame: Frame, visit: Visit<GroupStep>, nextInScope: NextInScope): Command[] {
  const { step, own } = visit;
  const open = (step.independent ? endItems : nextInScopes)({ ...frame, isEnding: true }, visit, nextInScope);
  if (open) return open;
  const { exit } = own;
  if (!exit) return abandon(visit);
  if (exit.type === 'goto') return finish(visit, 'succeeded', { exit });
  const ending = own.scopes
    .map((scope) => scope.exit)
    .find((other) => other?.type === 'end' && other.status === 'stopped');
  const isHandled = exit.status === 'failed' && !frame.isEnding && (step.continueOnError || step.retry.attempts > 1);
  if (!isHandled) return finish(visit, exit.status, { exit });
  // One parallel branch may have been rejected while another failed.
  if (ending) return finish(visit, 'stopped', { exit: ending });
  const error = exit.reason ?? '';
  return retryIfAllowed(visit, error) ?? finish(visit, 'failed', step.continueOnError ? { error } : { exit });
}

function listItems(frame: Frame, { step: { loop }, scope }: Visit<GroupStep>): Json[] {
  const items = loop?.type === 'for_each' ? loop.items.evaluate(contextOf(frame, { scope })) : [];
  if (!Array.isArray(items)) throw new StepError(`for_each needs a list, but was given ${typeName(items)}.`);
  if (loop && items.length > loop.max) {
    throw new StepError(`for_each has ${count(items.length, 'item')}, and max_iterations allows ${loop.max}.`);
  }
  return recordable(items);
}

function hasMore(frame: Frame, { step, scope, own: { scopes, items, passesBeforeRetry } }: Visit<GroupStep>): boolean {
  const { loop, body, parallel } = step;
  const passes = scopes.length;
  if (!loop) return passes < (parallel ? body.steps.length : 1);
  if (loop.type === 'for_each') return passes < (items?.length ?? 0);
  if (loop.type === 'until' && passes === 0) return true;

  const index = loop.type === 'while' ? passes : passes - 1;
  const again =
    evaluateCondition(loop.condition, contextOf(frame, { scope, list: body, index })) === (loop.type === 'while');
  if (again && passes - passesBeforeRetry >= loop.max) {
    throw new StepError(`The loop is not done after ${loop.max} passes, which is its max_iterations.`);
  }
  return again;
}
