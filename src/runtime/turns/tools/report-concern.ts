import * as z from 'zod/mini';
import { stepTool } from '../kind.ts';
import { textArgument } from './fields.ts';

/** The call, once journalled, is all of its effect: the turn is judged by its calls. */
export const reportConcern = stepTool({
  name: 'report_concern',
  description: 'Notes something that looks wrong but does not stop the task, for a person to see later.',
  input: z.strictObject({ text: textArgument('What you noticed.') }),
  call: () => ({ ok: true }),
});
