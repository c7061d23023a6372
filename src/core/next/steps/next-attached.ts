import type { TaskStep } from '../../workflow/workflow.ts';
import { type Command, type Frame, record } from '../command.ts';
import type { Visit } from '../state.ts';

/** The commands for a turn that an MCP caller takes. Undefined if the visit should be handled like any other task. */
export function nextInAttached(frame: Frame, visit: Visit<TaskStep>): Command[] | undefined {
  const { path } = visit;
  const turn = frame.state.attached.get(path);
  if (!turn) return undefined;
  if (!turn.open) return turn.claim || frame.isEnding || !frame.isAttached(turn.agent) ? undefined : [];

  if (turn.ending) return [{ type: 'attempt', visit }];
  if (frame.isEnding && frame.state.cancel) return record({ type: 'turn.ended', path, ending: { cause: 'cancelled' } });
  if (frame.now < turn.open.deadline) return [{ type: 'sleep', until: turn.open.deadline }];
  return record({ type: 'turn.ended', path, ending: { cause: 'timeout' } });
}
