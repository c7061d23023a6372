import * as z from 'zod/mini';
import { required } from '../../../core/definition/fields.ts';
import { LIMITS } from '../../../core/limits.ts';

/** An argument of text that says something, and is short enough to go into an event and a later prompt. */
export function prose(description: string, most: number = LIMITS.toolTextCharacters): z.ZodMiniString<string> {
  return required(
    z.string().check(z.trim(), z.minLength(1, 'it is empty'), z.maxLength(most, `keep it to ${most} characters`)),
    description,
  );
}
