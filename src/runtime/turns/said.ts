import type { AttemptResult } from '../../core/journal/run-events.ts';
import type { ToolCall } from '../../core/journal/turn-events.ts';
import type { JsonObject } from '../../core/json.ts';
import { newId } from '../../host/ids.ts';
import { choicesFrom, type Options } from './tools/question-fields.ts';

export const YIELD_EFFECT = 'is told to the step, which goes on';

/** The arguments of each call to a tool that was carried out. */
export function acceptedCalls(calls: readonly ToolCall[], tool: string): JsonObject[] {
  return calls.flatMap((call) => (call.tool === tool && !call.refusal ? [call.arguments ?? {}] : []));
}

/** Adds what an agent said through its tools to its attempt's result. Its word can only count against it. */
export function withWhatWasSaid(result: AttemptResult, calls: readonly ToolCall[]): AttemptResult {
  const concerns = acceptedCalls(calls, 'report_concern').map(({ text }) => String(text));
  const told = { ...result, concerns: [...new Set([...concerns, ...result.concerns])] };
  const [failure] = acceptedCalls(calls, 'report_failure');
  if (failure) return { ...told, status: 'failed', error: `The agent reported failure: ${failure.reason}` };
  const [asked] = acceptedCalls(calls, 'yield_checkpoint');
  if (!asked) return told;
  const options = choicesFrom(asked.options as Options, YIELD_EFFECT);
  return { ...told, status: 'yielded', question: { id: newId('d'), message: String(asked.message), options } };
}
