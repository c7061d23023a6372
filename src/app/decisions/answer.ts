import { setTimeout as delay } from 'node:timers/promises';
import { CountersignError } from '../../core/errors.ts';
import type { Actor } from '../../core/journal/actor.ts';
import type { Reply } from '../../core/journal/answer-rules.ts';
import type { Decision } from '../../core/journal/decision.ts';
import { listDecisions } from '../../host/store/decisions.ts';
import { CONTENT_CHANGED, recordAnswer as record } from '../../runtime/decisions/answer.ts';
import { heldRun, readDecision } from '../../runtime/decisions/record.ts';
import { WATCH_MS } from '../../runtime/engine/drive.ts';
import type { App } from '../app.ts';
import { carryOn } from '../runs/carry-on.ts';

export { CONTENT_CHANGED, heldRun };

const WATCHES_FOR_NEW_DECISION = 30;

/** Records an answer and, if it is about a repair, applies it. */
export async function recordAnswer(app: App, id: string, reply: Reply, by: Actor): Promise<Decision> {
  const decision = await record(app, id, reply, by);
  if (decision.kind === 'repair') await (await import('../repair/repair.ts')).applyAnswers(app, decision.workflow);
  return decision;
}

/**
 * Records an answer. The caller then carries the run on. If the content has changed, the run is asked to put the
 * question again, and the refusal names the new decision.
 */
export async function answer(app: App, id: string, reply: Reply, by: Actor): Promise<Decision> {
  try {
    return await recordAnswer(app, id, reply, by);
  } catch (error) {
    if (!(error instanceof CountersignError) || error.code !== CONTENT_CHANGED) throw error;
    const fresh = await askAgain(app, await readDecision(app.store, id));
    const hint = fresh ? `It is asked again as ${fresh.id}. Read it with "countersign show ${fresh.id}".` : undefined;
    throw new CountersignError('refused', error.message, { code: error.code, hint });
  }
}

async function askAgain(app: App, withdrawn: Decision): Promise<Decision | undefined> {
  const run = heldRun(withdrawn);
  if (!run) return undefined;
  const isElsewhere = (await carryOn(app, run, { stayFor: 'nothing' })) === 'owned_elsewhere';
  for (let watches = 0; ; watches++) {
    const fresh = (await listDecisions(app.store.db, { runs: [run], status: 'open' })).find(
      ({ path }) => path === withdrawn.path,
    );
    if (fresh || !isElsewhere || watches === WATCHES_FOR_NEW_DECISION) return fresh;
    await delay(WATCH_MS);
  }
}
