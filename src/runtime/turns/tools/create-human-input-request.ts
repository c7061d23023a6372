import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod/mini';
import type { Question } from '../../../core/decisions/decision.ts';
import { loopItemOf } from '../../../core/decisions/decision.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { LIMITS } from '../../../core/limits.ts';
import { newId } from '../../../host/ids.ts';
import { listDecisions } from '../../../host/store/records/decisions.ts';
import { newEvent } from '../../runtime.ts';
import { stepTool } from '../kind.ts';
import { refuseTooManyCalls, textArgument } from './fields.ts';
import { choicesFrom, options } from './question-fields.ts';

export const createHumanInputRequest = stepTool({
  name: 'create_human_input_request',
  description:
    "Asks a person something that can wait. This run goes on without the answer; this step's next run gets it.",
  input: z.strictObject({ question: textArgument('The question, with all that is needed to answer it.'), options }),
  async call(given, { runtime, origin, actor, calls }) {
    refuseTooManyCalls(LIMITS.requestsPerTurn, calls, 'create_human_input_request');
    const { workflow, run, step, address, item } = origin;
    const question: Question = {
      id: newId('d'),
      kind: 'request',
      workflow,
      run,
      path: null,
      step,
      address,
      ...(item !== undefined && { item }),
      message: given.question,
      options: choicesFrom(given.options, "is told to the step's next run"),
      answerBy: ['person'],
    };
    const decision = await runtime.store.write(async (tx) => {
      await tx.lock(workflowStream(workflow));
      // A step that runs daily would otherwise ask daily.
      const open = await listDecisions(tx.db, { workflow, status: 'open' });
      const same = open.find((other) => isDeepStrictEqual(comparable(other), comparable(question)));
      if (!same)
        await tx.append(workflowStream(workflow), [newEvent(runtime, actor, { type: 'decision.opened', question })]);
      return (same ?? question).id;
    });
    return { ok: true, decision, next: 'Go on without the answer.' };
  },
});

function comparable(question: Question): unknown {
  const { kind, address, message, options } = question;
  return [kind, address, loopItemOf(question), message, options];
}
