import { sha256 } from '../../hash.ts';
import { formatDuration } from '../../time/duration.ts';
import { deadlineOf } from '../../waiting/deadline.ts';
import type { WaitStarted } from '../../waiting/events.ts';
import { signalName, waitEnd } from '../../waiting/wait-values.ts';
import type { WaitStep } from '../../workflow/workflow.ts';
import { abandon, type Command, contextOf, type Frame, fail, finish, record } from '../command.ts';
import type { Visit } from '../state.ts';

export function nextInWait(frame: Frame, visit: Visit<WaitStep>): Command[] {
  const { path, step, own } = visit;
  const { started, ended, signal } = own;
  if (signal) return finish(visit, 'succeeded');
  if (!started) return frame.isEnding ? abandon(visit) : record(startWait(frame, visit));
  if (ended === 'cancelled') return abandon(visit);
  if (ended === 'time')
    return started.isTimeout ? fail(visit, describeTimeout(step, started)) : finish(visit, 'succeeded');
  if (frame.isEnding) return record({ type: 'wait.ended', path, cause: 'cancelled' });
  const until = deadlineOf(started, frame.readClock());
  return frame.now < until
    ? [{ type: 'sleep', until, parks: true }]
    : record({ type: 'wait.ended', path, cause: 'time' });
}

function startWait(frame: Frame, { path, scope, step }: Visit<WaitStep>): WaitStarted {
  const { now, boot } = frame.readClock();
  const value = step.value.evaluate(contextOf(frame, { scope }));
  const name = step.form === 'signal' ? signalName(value) : undefined;
  const end = step.form === 'signal' ? Infinity : waitEnd(step.form, value, now);
  const until = Math.min(end, now + (step.timeoutMs ?? Infinity));
  return {
    type: 'wait.started',
    path,
    signal: name === undefined ? null : { name, key: sha256(name) },
    until: until < Infinity ? until : null,
    isTimeout: until < end,
    isFixed: step.form === 'until' && until === end,
    boot,
  };
}

function describeTimeout({ timeoutMs = 0 }: WaitStep, { signal }: WaitStarted): string {
  const what = signal ? `the signal "${signal.name}" did not come` : 'the wait was not over';
  return `It timed out: ${what} within ${formatDuration(timeoutMs)}.`;
}
