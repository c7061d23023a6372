import type { Viewer } from '../../core/access/actor.ts';
import type { Reply } from '../../core/decisions/answer-rules.ts';
import { CountersignError } from '../../core/errors.ts';
import { listDecisions } from '../../host/store/records/decisions.ts';
import { readDecision } from '../../runtime/decisions/record.ts';
import type { App } from '../app.ts';
import { type DecisionView, decisionView } from '../views/decision-view.ts';
import { answer } from './answer.ts';

export interface BulkAnswers {
  answered: DecisionView[];
  refused: { id: string; workflow: string; code: string; message: string }[];
}

/** A decision's id, then those of the open ones that put the same question about other workflows. */
export async function decisionsWithSameQuestion(app: App, id: string): Promise<string[]> {
  const asked = await readDecision(app.store, id);
  const topic = 'topic' in asked ? asked.topic : undefined;
  const open = topic === undefined ? [] : await listDecisions(app.store.db, { status: 'open' });
  return [
    id,
    ...open.filter((other) => 'topic' in other && other.topic === topic && other.id !== id).map((other) => other.id),
  ];
}

/** Gives one answer to all of them. The usual rules apply to each, so one that the caller has not seen is refused. */
export async function answerSameQuestion(app: App, id: string, reply: Reply, by: Viewer): Promise<BulkAnswers> {
  const answers: BulkAnswers = { answered: [], refused: [] };
  for (const each of await decisionsWithSameQuestion(app, id)) {
    try {
      answers.answered.push(decisionView(await answer(app, each, reply, by)));
    } catch (error) {
      if (!(error instanceof CountersignError) || error.kind !== 'refused') throw error;
      const { workflow } = await readDecision(app.store, each);
      answers.refused.push({ id: each, workflow, code: error.code, message: error.message });
    }
  }
  return answers;
}
