import type { Viewer } from '../../core/access/actor.ts';
import { isPerson } from '../../core/access/permissions.ts';
import {
  type Reply,
  resolveOption,
  wasShownTo,
  whyClosed,
  whyInvalid,
  whyNotAllowed,
  whyNotShown,
} from '../../core/decisions/answer-rules.ts';
import type { Decision, DecisionEvent } from '../../core/decisions/decision.ts';
import { CountersignError, refusal } from '../../core/errors.ts';
import { unlessDiskFull } from '../../host/disk/disk.ts';
import { maskForJournal } from '../../host/evidence/masked-events.ts';
import { openSnapshot } from '../../host/project/workflows/snapshot.ts';
import { historyOf } from '../../host/store/journal/history.ts';
import { forgetApprovedWrites } from '../agent-writes/approve.ts';
import { runSecrets } from '../runs/run-secrets.ts';
import type { Runtime } from '../runtime.ts';
import { changeSinceAsked } from './content.ts';
import { expireIfOverdue, lockDecision, readDecision, recordOn, waitingRun, withdrawChanged } from './record.ts';

export const CONTENT_CHANGED = 'content_changed';

type Decided = Extract<DecisionEvent, { type: 'decision.decided' }>;

/**
 * Records an answer, or throws the reason why it is refused. If two answers race, the first to lock the stream wins.
 */
export async function recordAnswer(runtime: Runtime, id: string, given: Reply, viewer: Viewer): Promise<Decision> {
  const { via: _, ...actor } = viewer;
  const { personChannels } = runtime.settings();
  const asked = await readDecision(runtime.store, id);
  const reply = { ...given, option: resolveOption(asked, given.option) };
  const change = await changeSinceAsked(runtime, asked);
  const note = reply.note?.trim() ? reply.note : null;
  const decided = await withNoteMasked(runtime, asked, {
    type: 'decision.decided',
    decision: id,
    option: reply.option,
    note,
  });

  // A refusal is returned rather than thrown, so that the expiry or the withdrawal behind it is committed.
  const outcome = await runtime.store.write(async (tx) => {
    const decision = await expireIfOverdue(runtime, tx, await lockDecision(tx, id));
    const refused =
      whyClosed(decision) ?? whyNotAllowed(decision, actor, personChannels) ?? whyInvalid(decision, reply);
    if (refused) return refused;
    if (change) {
      const reason = await withdrawChanged(runtime, tx, decision, change);
      return refusal(CONTENT_CHANGED, `${reason} ${id} is withdrawn, and this answer is not recorded.`);
    }
    const unseen = whyNotShown(decision, viewer);
    if (unseen) return unseen;
    const answered = await recordOn(runtime, tx, decision, actor, decided);
    await forgetApprovedWrites(runtime, tx, answered);
    return answered;
  });
  if (outcome instanceof CountersignError) throw outcome;
  return outcome;
}

/** Masks the secrets in an answer's note, in the same way as the other values of the run that waits for it. */
async function withNoteMasked(runtime: Runtime, asked: Decision, decided: Decided): Promise<Decided> {
  const run = waitingRun(asked);
  if (!run || decided.note === null || asked.status !== 'open') return decided;
  const { definition, created } = await historyOf(runtime.store, run);
  const { masker } = runSecrets(runtime, openSnapshot(runtime, definition), created.masks);
  return maskForJournal(runtime.evidence, run, decided, () => masker);
}

/**
 * Records that an open decision was shown to a person, or to a program that may answer it. Nothing is recorded for
 * other viewers.
 */
export async function recordPresentation(runtime: Runtime, id: string, viewer: Viewer): Promise<Decision> {
  const { personChannels } = runtime.settings();
  const { via, ...to } = viewer;
  const asked = await readDecision(runtime.store, id);
  const isAdmittedProgram = to.kind === 'program' && asked.answerBy.includes('program');
  if (!isAdmittedProgram && !isPerson(to, personChannels)) return asked;
  const recording = runtime.store.write(async (tx) => {
    const decision = await expireIfOverdue(runtime, tx, await lockDecision(tx, id));
    if (decision.status !== 'open' || wasShownTo(decision, viewer)) return decision;
    return recordOn(runtime, tx, decision, to, { type: 'decision.presented', decision: id, ...(via && { via }) });
  });
  // On a full disk the decision can still be read, but does not count as shown.
  return (await recording.catch(unlessDiskFull)) ?? asked;
}
