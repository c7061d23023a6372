import type { Viewer } from '../../core/access/actor.ts';
import type { Reply } from '../../core/decisions/answer-rules.ts';
import type { Decision } from '../../core/decisions/decision.ts';
import { CountersignError } from '../../core/errors.ts';
import { CONTENT_CHANGED, recordAnswer as record } from '../../runtime/decisions/answer.ts';
import { waitingRun } from '../../runtime/decisions/record.ts';
import type { App } from '../app.ts';
import { askAgain } from './ask-again.ts';

export { CONTENT_CHANGED, waitingRun };

/** Records an answer and, if a feature asked the question, lets that act on it. */
export async function recordAnswer(app: App, id: string, reply: Reply, by: Viewer): Promise<Decision> {
  const decision = await record(app, id, reply, by);
  if (decision.status === 'open') return decision;
  for (const feature of app.features) await feature.afterAnswer?.(app, decision);
  return decision;
}

/**
 * Records an answer. The caller then carries the run on. If the content has changed, the run is asked to put the
 * question again, and the refusal names the new decision.
 */
export async function answer(app: App, id: string, reply: Reply, by: Viewer): Promise<Decision> {
  try {
    return await recordAnswer(app, id, reply, by);
  } catch (error) {
    if (!(error instanceof CountersignError) || error.code !== CONTENT_CHANGED) throw error;
    const fresh = await askAgain(app, id);
    const hint = fresh ? `It is asked again as ${fresh}. Read it with "countersign show ${fresh}".` : undefined;
    throw new CountersignError('refused', error.message, { code: error.code, hint });
  }
}
