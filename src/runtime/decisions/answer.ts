import type { Actor, Viewer } from '../../core/access/actor.ts';
import { isPerson } from '../../core/access/permissions.ts';
import {
  hasSeenLatest,
  type Reply,
  resolveOption,
  whyClosed,
  whyInvalid,
  whyNotAllowed,
  whyNotShown,
} from '../../core/decisions/answer-rules.ts';
import { type AnswerTerms, needsSignature, termsOf } from '../../core/decisions/answer-terms.ts';
import { answersOf } from '../../core/decisions/answers.ts';
import { whyNotApprover, whyNotCounted } from '../../core/decisions/approvers.ts';
import type { Decision } from '../../core/decisions/decision.ts';
import { CountersignError, refusal } from '../../core/errors.ts';
import { canonicalJson, type JsonObject } from '../../core/json/json.ts';
import { unlessDiskFull } from '../../host/disk/disk.ts';
import { forgetApprovedWrites } from '../agent-writes/approve.ts';
import { placeComments } from '../review/place-comments.ts';
import type { Runtime } from '../runtime.ts';
import { changeSinceAsked } from './content.ts';
import { correctedText, newText, withLineEndsOf } from './correction/text.ts';
import { prepareAnswer, valuesFor } from './prepare-answer.ts';
import { expireIfOverdue, lockDecision, readDecision, recordOn, withdrawChanged } from './record.ts';
import { signatureRequired } from './signed-answer.ts';

export const CONTENT_CHANGED = 'content_changed';

/**
 * Records an answer, or throws the reason why it is refused. If two answers race, the first to lock the stream wins.
 * The decision stays open if its gate needs more approvals.
 */
export async function recordAnswer(runtime: Runtime, id: string, given: Reply, viewer: Viewer): Promise<Decision> {
  const { via: _, ...actor } = viewer;
  const asked = await readDecision(runtime.store, id);
  if (needsSignature(asked) && !given.signature)
    throw whyClosed(asked) ?? whyNotApprover(asked, actor) ?? (await signatureRequired(runtime, asked));
  const reply = { ...given, option: resolveOption(asked, given.option) };
  const change = await changeSinceAsked(runtime, asked);
  const isAcceptable = !change && !whyRefused(runtime, asked, reply, actor) && !whyNotShown(asked, viewer);
  const prepared = isAcceptable ? await prepareAnswer(runtime, asked, reply, viewer) : undefined;

  // A refusal is returned rather than thrown, so that the expiry or the withdrawal behind it is committed.
  const outcome = await runtime.store.write(async (tx) => {
    const decision = await expireIfOverdue(runtime, tx, await lockDecision(tx, id));
    const refused = whyRefused(runtime, decision, reply, actor);
    if (refused) return refused;
    if (change) {
      const reason = await withdrawChanged(runtime, tx, decision, change);
      return refusal(CONTENT_CHANGED, `${reason} ${id} is withdrawn, and this answer is not recorded.`);
    }
    const unseen = whyNotShown(decision, viewer);
    if (unseen) return unseen;
    if (!prepared || answersOf(decision).length !== answersOf(asked).length) return undefined;
    const answered = await recordOn(runtime, tx, decision, actor, prepared.event);
    await forgetApprovedWrites(runtime, tx, answered);
    prepared.apply();
    return answered;
  });
  if (outcome && !(outcome instanceof CountersignError)) return outcome;
  prepared?.discard();
  if (outcome) throw outcome;
  // Another approval or a presentation was recorded meanwhile, so this answer is prepared again in the light of it.
  return recordAnswer(runtime, id, given, viewer);
}

/**
 * Throws if a reply would be refused for what it says or for who gives it, and records nothing. `isInformed` says whether
 * the caller has seen the approvals so far. Returns the reply's values, and its text if that is a new correction.
 */
export function checkReply(
  runtime: Runtime,
  decision: Decision,
  reply: Reply,
  actor: Actor,
  isInformed: boolean,
): { inputs: JsonObject | undefined; text: string | undefined } {
  const refused = whyRefused(runtime, decision, reply, actor);
  if (refused) throw refused;
  placeComments(runtime.evidence, decision, reply.comments);
  return {
    inputs: valuesFor(runtime, decision, reply, isInformed),
    text: newText(runtime, decision, reply, actor, isInformed),
  };
}

/** What a person must sign to give a reply. It throws if the reply would be refused, so that they do not sign in vain. */
export async function termsToSign(runtime: Runtime, id: string, given: Reply, viewer: Viewer): Promise<AnswerTerms> {
  const decision = await readDecision(runtime.store, id);
  if (!needsSignature(decision)) throw refusal('not_signed', `${id} needs no signature.`, 'Answer it without one.');
  const reply = { ...given, option: resolveOption(decision, given.option) };
  const resolved = checkReply(runtime, decision, reply, viewer, hasSeenLatest(decision, viewer));
  return termsOf(decision, { ...reply, ...resolved, by: viewer.name });
}

/** Why a reply is refused, apart from its values and from whether the caller has seen the content. */
function whyRefused(
  { settings }: Runtime,
  decision: Decision,
  reply: Reply,
  actor: Actor,
): CountersignError | undefined {
  return (
    whyClosed(decision) ??
    whyNotAllowed(decision, actor, settings().personChannels) ??
    whyInvalid(decision, reply) ??
    whyNotCounted(decision, actor.name, reply.option)
  );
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
    if (decision.status !== 'open' || hasSeenLatest(decision, viewer)) return decision;
    return recordOn(runtime, tx, decision, to, { type: 'decision.presented', decision: id, ...(via && { via }) });
  });
  // On a full disk the decision can still be read, but does not count as shown.
  return (await recording.catch(unlessDiskFull)) ?? asked;
}

/** Whether someone has already given this very reply, as they have after a double tap or a lost response. */
export function isRepeatedAnswer(runtime: Runtime, decision: Decision, reply: Reply, actor: Actor): boolean {
  const given = answersOf(decision).find(({ by, option }) => by.name === actor.name && option === reply.option);
  if (!given || (given.note ?? '').trim() !== (reply.note ?? '').trim()) return false;
  try {
    const { correction, comments, inputs = {} } = given;
    const placed = placeComments(runtime.evidence, decision, reply.comments);
    const values = valuesFor(runtime, decision, reply, false) ?? {};
    if (canonicalJson([placed, values]) !== canonicalJson([comments, inputs])) return false;
    if (!correction) return newText(runtime, decision, reply, actor, false) === undefined;
    const corrected = correctedText(runtime, correction);
    return withLineEndsOf(corrected, reply.text ?? '') === corrected;
  } catch (error) {
    if (error instanceof CountersignError) return false;
    throw error;
  }
}
