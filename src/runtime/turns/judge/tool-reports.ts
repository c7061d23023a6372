import type { Subject } from '../../../core/decisions/decision.ts';
import type { JsonObject } from '../../../core/json/json.ts';
import { LIMITS } from '../../../core/limits.ts';
import { STDOUT } from '../../../core/runs/evidence.ts';
import type { AttemptResult } from '../../../core/runs/run-events.ts';
import { count } from '../../../core/text/words.ts';
import { REPORT_FAILURE, type ToolCall } from '../../../core/turns/turn-events.ts';
import { newId } from '../../../host/ids.ts';
import { capture } from '../../decisions/content.ts';
import type { ToolContext } from '../kind.ts';
import { type Options, yieldChoices } from '../tools/question-fields.ts';

/** The codes of refusals that are about a call's arguments, and not about the caller's right to make it. */
const UNREADABLE_CALL = ['bad_arguments', 'too_large'];

/** The arguments of each call to a tool that was carried out. */
export function acceptedCalls(calls: readonly ToolCall[], tool: string): JsonObject[] {
  return calls.flatMap((call) => (call.tool === tool && !call.refusal ? [call.arguments ?? {}] : []));
}

/** A turn whose evidence is sealed, in the attempt's folder `dir`. */
type Ended = Pick<ToolContext, 'runtime' | 'origin' | 'masker' | 'calls'> & { agent: string; dir: string };

/** Adds what an agent said through its tools to its attempt's result. Its word can only count against it. */
export async function applyToolReports(result: AttemptResult, turn: Ended): Promise<AttemptResult> {
  const { runtime, origin, masker, calls, agent, dir } = turn;
  const concerns = acceptedCalls(calls, 'report_concern').map(({ text }) => String(text));
  const withConcerns = { ...result, concerns: [...new Set([...concerns, ...result.concerns])] };
  const failure = reportedFailure(calls);
  if (failure) return { ...withConcerns, status: 'failed', error: failure };
  // What was refused past the limit may have been its report of failure.
  if (calls.length > LIMITS.toolCalls)
    return {
      ...withConcerns,
      status: 'failed',
      error: `The agent made more than ${count(LIMITS.toolCalls, 'tool call')}.`,
    };
  const [asked] = acceptedCalls(calls, 'yield_checkpoint');
  if (!asked) return withConcerns;
  const work: Subject = { type: 'step', step: origin.step, visit: origin.path, dir, author: agent };
  const hasWork = Object.keys(result.files).length > 0 || Object.hasOwn(result.records, STDOUT);
  const question = {
    id: newId('d'),
    message: String(asked.message),
    options: yieldChoices(asked.options as Options),
    content: await capture(runtime, hasWork ? [work] : [], dir, masker),
  };
  return { ...withConcerns, status: 'yielded', question };
}

/** A report counts even if its reason could not be read, as when a script pastes an error into JSON without escaping it. */
function reportedFailure(calls: readonly ToolCall[]): string | undefined {
  const [accepted] = acceptedCalls(calls, REPORT_FAILURE);
  if (accepted) return `The agent reported failure: ${accepted.reason}`;
  const unreadable = calls.find(
    ({ tool, refusal }) => tool === REPORT_FAILURE && UNREADABLE_CALL.includes(refusal?.code ?? ''),
  );
  return unreadable && `The agent reported failure, with a reason that was refused: ${unreadable.refusal?.message}`;
}
