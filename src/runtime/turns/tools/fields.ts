import * as z from 'zod/mini';
import { refusal } from '../../../core/errors.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { ToolCall } from '../../../core/turns/turn-events.ts';
import { required } from '../../../core/yaml/fields.ts';
import { acceptedCalls } from '../judge/tool-reports.ts';

/** An argument of text that says something, and is short enough to go into an event and a later prompt. */
export function textArgument(description: string, most: number = LIMITS.toolTextCharacters): z.ZodMiniString<string> {
  return required(
    z.string().check(z.trim(), z.minLength(1, 'it is empty'), z.maxLength(most, `keep it to ${most} characters`)),
    description,
  );
}

/** Refuses a call to a tool that a turn has already used as often as it may. */
export function refuseTooManyCalls(most: number, calls: readonly ToolCall[], tool: string): void {
  if (acceptedCalls(calls, tool).length >= most)
    throw refusal('too_many_calls', `A turn may call ${tool} ${most} times. Go on without it.`);
}
