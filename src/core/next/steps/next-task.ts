import { describeActor } from '../../access/actor.ts';
import type { Decision } from '../../decisions/decision.ts';
import { count } from '../../text/words.ts';
import { endOfWait } from '../../time/clock.ts';
import type { TaskStep } from '../../workflow/workflow.ts';
import { abandon, type Command, type Frame, fail, finish, record, stop } from '../command.ts';
import { isAwaitingRenewal } from '../consent/approvals.ts';
import { whatStops } from '../items.ts';
import { driftQuestion, yieldQuestion } from '../questions.ts';
import type { Visit } from '../state.ts';
import { variablesIn } from '../task-variables.ts';
import { nextInAttached } from './next-attached.ts';

/** `answered` is a decision whose answer ends the step, if there is one. */
export function nextInTask(frame: Frame, visit: Visit<TaskStep>, answered: Decision | undefined): Command[] {
  const { attempts, failures, outdatedAttempts } = visit.own;
  const { retry } = visit.step;
  if (answered?.answer) {
    const { option, by } = answered.answer;
    return option === 'stop'
      ? stop(visit, `${describeActor(by)} stopped ${whatStops(visit.scope)} at "${visit.step.id}".`)
      : finish(visit, 'succeeded');
  }

  const attached = nextInAttached(frame, visit);
  if (attached) return attached;
  const last = attempts.length > outdatedAttempts ? attempts.at(-1) : undefined;
  if (last && !last.result) return [];
  // Output that a person rejected as drifted is never used. After `retry`, the step runs and is inspected again.
  const drift = last?.result?.drift;
  const isUsable = !drift || frame.state.decisions.get(drift.id)?.answer?.option === 'continue';
  if (last?.result?.status === 'succeeded' && isUsable)
    return finish(visit, 'succeeded', variablesIn(frame.evidence, visit.step, last));
  if (failures >= retry.attempts || (failures > 0 && last?.result?.final)) {
    return fail(visit, `${last?.result?.error}${failures > 1 ? ` (after ${count(failures, 'attempt')})` : ''}`);
  }
  if (frame.isEnding) return abandon(visit);
  if (drift && !frame.state.decisions.has(drift.id))
    return record({ type: 'decision.opened', question: driftQuestion(frame.state, visit, drift) });
  const asked = last?.result?.status === 'yielded' ? last.result.question : undefined;
  if (asked && !frame.state.decisions.has(asked.id))
    return record({ type: 'decision.opened', question: yieldQuestion(frame.state, visit, asked) });

  const backOff = failures > 0 && last?.result?.status === 'failed' ? (last.finishedAt ?? 0) + retry.delayMs : 0;
  const until = endOfWait(visit.own.waitingSince, Math.max(backOff, visit.own.resumesAt), frame.now);
  if (frame.now < until) return [{ type: 'sleep', until, parks: until > backOff }];
  return isAwaitingRenewal(frame, visit) ? [] : [{ type: 'attempt', visit }];
}
