import type { Reply } from '../../core/decisions/answer-rules.ts';
import { type AnswerTerms, needsSignature } from '../../core/decisions/answer-terms.ts';
import type { Decision } from '../../core/decisions/decision.ts';
import { type CountersignError, refusal } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json/json.ts';
import type { Runtime } from '../runtime.ts';

/** The console's page at which an open decision must be signed. Null if it needs no signature. The link is no secret. */
export async function signingLink(runtime: Runtime, decision: Decision): Promise<string | null> {
  if (!needsSignature(decision) || decision.status !== 'open') return null;
  const site = await runtime.features.find(({ signatures }) => signatures)?.signatures?.site(runtime);
  return `${site ?? ''}/decisions/${decision.id}`;
}

export async function signatureRequired(runtime: Runtime, decision: Decision): Promise<CountersignError> {
  const hint = `While "countersign serve" runs, sign at ${await signingLink(runtime, decision)}`;
  return refusal('signature_required', `An answer to ${decision.id} must be signed with a passkey.`, hint);
}

/** Checks that a reply's signature is over these terms, and returns the proof to record with the answer. */
export async function proofOf(
  runtime: Runtime,
  decision: Decision,
  terms: AnswerTerms,
  { signature }: Reply,
): Promise<JsonObject> {
  const signatures = runtime.features.find((feature) => feature.signatures)?.signatures;
  if (!signatures || !signature) throw await signatureRequired(runtime, decision);
  return signatures.check(runtime, terms, signature);
}
