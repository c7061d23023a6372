import type { Actor } from '../../core/access/actor.ts';
import { requirePerson } from '../../core/access/permissions.ts';
import { CountersignError } from '../../core/errors.ts';
import { workflowStream } from '../../core/journal/streams.ts';
import { LIMITS } from '../../core/limits.ts';
import { formatBytes } from '../../core/text/words.ts';
import { isoTime } from '../../core/time/clock.ts';
import { memoryId, type Retractable, type Retraction } from '../../core/turns/memory.ts';
import { findDecision } from '../../host/store/records/decisions.ts';
import { recall } from '../../host/store/records/memory.ts';
import { readDecision, recordOn } from '../../runtime/decisions/record.ts';
import { newEvent } from '../../runtime/runtime.ts';
import type { App } from '../app.ts';
import { featureIds, lookUp } from '../lists/lists.ts';

export interface RetractionView {
  /** The id of what was retracted. */
  id: string;
  kind: Retractable;
  workflow: string;
  why: string;
  retracted_at: string;
  retracted_by: Actor;
}

/** Keeps a learning, a decision or a feature's record out of every later prompt. It stays on record. The first reason stands. */
export async function retract(app: App, typed: string, why: string, by: Actor): Promise<RetractionView> {
  const ofFeatures = Object.entries(featureIds(app)).flatMap(([kind, ids]) =>
    ids.workflowOf ? (kind as Retractable) : [],
  );
  const { kind, id } = await lookUp(app, typed, 'learning', ...ofFeatures, 'decision');
  refuseBadReason(why);
  requirePerson(by, app.settings().personChannels, `retract ${id}`);
  const workflow = await workflowOf(app, kind, id);
  return app.store.write(async (tx) => {
    const read = (): Promise<Retraction | undefined> => recall(tx.db, 'retraction', memoryId.retraction(id));
    await tx.lock(workflowStream(workflow));
    if (!(await read()))
      await tx.append(workflowStream(workflow), [
        newEvent(app, by, { type: 'memory.retracted', subject: id, of: kind, why }),
      ]);
    // An answer to it would reach nobody.
    const request = kind === 'decision' ? await findDecision(tx.db, id) : undefined;
    if (request?.kind === 'request' && request.status === 'open')
      await recordOn(app, tx, request, by, { type: 'decision.withdrawn', decision: id, reason: `Retracted: ${why}` });
    return retractionView(workflow, (await read()) as Retraction);
  });
}

export function retractionView(workflow: string, { subject, of, why, at, by }: Retraction): RetractionView {
  return { id: subject, kind: of, workflow, why, retracted_at: isoTime(at), retracted_by: by };
}

function refuseBadReason(why: string): void {
  if (!why.trim())
    throw new CountersignError('usage', 'A retraction needs its reason.', {
      hint: 'Add --why "what is wrong with it".',
    });
  if (Buffer.byteLength(why) > LIMITS.noteBytes)
    throw new CountersignError('usage', `The reason is longer than ${formatBytes(LIMITS.noteBytes)}.`, {
      hint: 'Shorten it.',
    });
}

async function workflowOf(app: App, kind: Retractable, id: string): Promise<string> {
  const { store: reader } = app;
  if (kind === 'decision') return (await readDecision(reader, id)).workflow;
  const ofFeature = featureIds(app)[kind];
  if (ofFeature?.workflowOf) return ofFeature.workflowOf(reader, id);
  const learning = await recall(reader.db, 'learning', id);
  if (!learning) throw new CountersignError('not_found', `There is no learning ${id}.`);
  return learning.origin.workflow;
}
