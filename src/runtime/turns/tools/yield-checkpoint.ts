import * as z from 'zod/mini';
import { refusal } from '../../../core/errors.ts';
import { acceptedCalls } from '../judge/tool-reports.ts';
import { stepTool } from '../kind.ts';
import { textArgument } from './fields.ts';
import { options, yieldChoices } from './question-fields.ts';

/** The question is put once the turn has ended, so that no tool blocks on a person. */
export const yieldCheckpoint = stepTool({
  name: 'yield_checkpoint',
  description:
    'Asks a person something that you cannot go on without. End your turn after it: the run waits, and a later turn gets the answer and your files.',
  input: z.strictObject({ message: textArgument('The question, with all that is needed to answer it.'), options }),
  call(question, { calls }) {
    if (acceptedCalls(calls, 'yield_checkpoint').length > 0)
      throw refusal('already_yielded', 'This turn has already asked its question. End it, to get the answer.');
    const ids = yieldChoices(question.options).map(({ id }) => id);
    return { ok: true, options: ids, next: 'End your turn now. A later turn gets the answer.' };
  },
});
