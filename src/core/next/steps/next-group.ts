import { StepError } from '../../errors.ts';
import { evaluateCondition } from '../../expression/expression.ts';
import { type Json, typeName } from '../../json/json.ts';
import { count } from '../../text/words.ts';
import type { GroupStep } from '../../workflow/workflow.ts';
import { abandon, type Command, contextOf, type Frame, finish, record, recordable } from '../command.ts';
import type { Scope, Visit } from '../state.ts';

type NextInScope = (frame: Frame, scope: Scope) => Command[] | undefined;

/**
 * When one branch leaves a parallel group, the attempts that are running in the others finish, since ending them
 * halfway could do harm. Nothing new starts there, and their questions are withdrawn.
 */
export function nextInGroup(frame: Frame, visit: Visit<GroupStep>, nextInScope: NextInScope): Command[] {
  const { active, exit, scopes, items } = visit.own;
  const inner: Frame = exit ? { ...frame, isEnding: true } : frame;
  const open = [...active].map((scope) => nextInScope(inner, scope)).filter((commands) => commands !== undefined);

  if (inner.isEnding) {
    if (open.length > 0) return open.flat();
    if (!exit) return abandon(visit);
    return finish(visit, exit.type === 'goto' ? 'succeeded' : exit.status, { exit });
  }
  if (visit.step.loop?.type === 'for_each' && !items) {
    return record({ type: 'loop.listed', path: visit.path, items: listItems(frame, visit) });
  }
  if (active.size < (visit.step.parallel ?? 1) && hasMore(frame, visit)) {
    // Return only this command, so that no branch can end the group before the new scope is recorded.
    return record({ type: 'scope.opened', path: visit.path, index: scopes.length });
  }
  return active.size > 0 ? open.flat() : finish(visit, 'succeeded');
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
