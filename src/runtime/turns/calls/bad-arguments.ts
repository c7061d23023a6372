import { CountersignError } from '../../../core/errors.ts';

/** Refuses a tool call for what it sent. The message tells a model what to send instead. */
export function badArguments(message: string, hint?: string): CountersignError {
  return new CountersignError('usage', message, { code: 'bad_arguments', hint });
}
