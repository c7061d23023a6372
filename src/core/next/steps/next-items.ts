import { sumUp } from '../../runs/items.ts';
import type { GroupStep } from '../../workflow/workflow.ts';
import { type Command, type Frame, failure, finish, record } from '../command.ts';
import { resultOf } from '../items.ts';
import { retryIfAllowed } from '../retry.ts';
import { isDone, type Scope, type Visit } from '../state.ts';

export type NextInScope = (frame: Frame, scope: Scope) => Command[] | undefined;

type Loop = Visit<GroupStep>;

/**
 * The commands for the items of an independent loop. Only an item that has work to do takes one of the `parallel`
 * places. An item that has finished waiting gets the next free place, ahead of the items that have not begun.
 */
export function nextInItems(frame: Frame, loop: Loop, nextInScope: NextInScope): Command[] {
  const { active, awake, scopes, items = [] } = loop.own;
  const busy = new Set([...awake].filter((item) => isBusy(frame, item)));
  let free = (loop.step.parallel ?? 1) - busy.size;
  const commands: Command[] = [];

  for (const item of awake) {
    const hasPlace = busy.has(item) || free > 0;
    const isBetweenSteps = item.last?.status !== 'running' && !isDone(item) && !item.failedRecheck;
    if (!hasPlace && isBetweenSteps) continue;
    const own = nextInItem(frame, loop, item, nextInScope) ?? [];
    // An item needs no place to record something, such as the end of a gate that was rejected.
    commands.push(...(hasPlace ? own : own.filter((command) => !('visit' in command))));
    if (!busy.has(item) && own.some(({ type }) => type !== 'sleep')) free--;
  }

  const isRecording = commands.some(({ type }) => type === 'record');
  if (free > 0 && !isRecording && scopes.length < items.length)
    return record({ type: 'scope.opened', path: loop.path, index: scopes.length });
  return active.size > 0 ? commands : endLoop(loop);
}

/** Winds up the items of a loop that is ending. Undefined once none has anything open. */
export function endItems(frame: Frame, loop: Loop, nextInScope: NextInScope): Command[] | undefined {
  let open: Command[] | undefined;
  for (const item of loop.own.active) {
    // An item that ended the whole loop has no result of its own, so that `retry` takes it up again.
    const commands = loop.own.exit ? nextInScope(frame, item) : nextInItem(frame, loop, item, nextInScope);
    if (commands?.some(({ type }) => type === 'record')) return commands;
    if (!commands) continue;
    open ??= [];
    open.push(...commands);
  }
  return open;
}

function nextInItem(frame: Frame, { path }: Loop, item: Scope, nextInScope: NextInScope): Command[] | undefined {
  const commands = nextInScope(item.failedRecheck ? { ...frame, isEnding: true } : frame, item);
  if (commands) return commands;
  const result = resultOf(item);
  return result && record({ type: 'item.finished', path, index: item.index, ...result });
}

function isBusy(frame: Frame, { last }: Scope): boolean {
  if (last?.status !== 'running') return false;
  if (frame.busy.has(last.path)) return true;
  if (last.kind !== 'group') return false;
  return [...(last.step.independent ? last.own.awake : last.own.active)].some((scope) => isBusy(frame, scope));
}

function endLoop(loop: Loop): Command[] {
  const results = loop.own.scopes.flatMap(({ result }) => result ?? []);
  const index = results.findIndex(({ status }) => status === 'failed');
  if (index < 0) return finish(loop, 'succeeded');
  const error = `${sumUp(results)}. In ${loop.step.id}[${index}]: ${results[index]?.error}`;
  return retryIfAllowed(loop, error) ?? finish(loop, 'failed', failure(loop.step, error));
}
