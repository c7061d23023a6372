import * as z from 'zod/mini';
import { refusal } from '../../../core/errors.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { LIMITS } from '../../../core/limits.ts';
import { newId } from '../../../host/ids.ts';
import { recallAll, retractedIds } from '../../../host/store/records/memory.ts';
import { newEvent } from '../../runtime.ts';
import { stepTool } from '../kind.ts';
import { refuseTooManyCalls, textArgument } from './fields.ts';

export const recordLearning = stepTool({
  name: 'record_learning',
  description: "Keeps one lasting fact that would help this workflow's later turns.",
  input: z.strictObject({ text: textArgument('The fact, in a sentence or two.', LIMITS.learningCharacters) }),
  async call({ text }, { runtime, origin, actor, calls }) {
    refuseTooManyCalls(LIMITS.learningsPerTurn, calls, 'record_learning');
    const { workflow } = origin;
    const fresh = newId('l');
    const learning = await runtime.store.write(async (tx) => {
      await tx.lock(workflowStream(workflow));
      const same = (await recallAll(tx.db, 'learning', workflow)).find((known) => plain(known.text) === plain(text));
      if (same && (await retractedIds(tx.db, workflow)).has(same.id))
        throw refusal('retracted', 'A person has retracted this learning, so it is not kept again.');
      if (same) return same.id;
      await tx.append(workflowStream(workflow), [
        newEvent(runtime, actor, { type: 'memory.learned', learning: fresh, text, origin }),
      ]);
      return fresh;
    });
    return { ok: true, learning };
  },
});

function plain(text: string): string {
  return text.toLowerCase().replace(/\s+/g, ' ').replace(/\.$/, '');
}
