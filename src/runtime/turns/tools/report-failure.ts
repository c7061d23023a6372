import * as z from 'zod/mini';
import { REPORT_FAILURE } from '../../../core/turns/turn-events.ts';
import { stepTool } from '../kind.ts';
import { textArgument } from './fields.ts';

/** The call, once journalled, is all of its effect: the turn is judged by its calls. */
export const reportFailure = stepTool({
  name: REPORT_FAILURE,
  description: 'Says that the task could not be done. The attempt then fails, however your turn ends.',
  input: z.strictObject({ reason: textArgument('What went wrong, for the person who will look into it.') }),
  call: () => ({ ok: true, next: 'End your turn.' }),
});
