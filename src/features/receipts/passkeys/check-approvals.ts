import { isDeepStrictEqual } from 'node:util';
import { hashOfNote, hashOfValues } from '../../../core/decisions/answer-terms.ts';
import { sha256 } from '../../../core/hash.ts';
import { isObject, type JsonObject, tryParseJson } from '../../../core/json/json.ts';
import { Invalid } from '../model/invalid.ts';
import type { Approval, Consent } from '../model/statement.ts';
import { ANSWER_MESSAGE } from './signing.ts';

/** Checks, offline, that each approval at a signed gate has a passkey's signature over what the receipt says of it. */
export async function whyBadAssertion(consents: Consent[]): Promise<Invalid | undefined> {
  for (const consent of consents) {
    for (const approval of consent.approvals) {
      const fault = await faultOf(consent, approval);
      if (fault)
        return new Invalid(
          'bad_assertion',
          `The passkey assertion of ${approval.by.name} at ${consent.gate} fails: ${fault}.`,
        );
    }
  }
  return undefined;
}

async function faultOf(consent: Consent, approval: Approval): Promise<string | undefined> {
  const { assertion } = approval;
  if (!assertion) return consent.signed ? 'the gate needs one, and there is none' : undefined;
  const signed = tryParseJson(assertion.message);
  const differing = Object.entries(expectedTerms(consent, approval)).find(
    ([key, value]) => !isObject(signed) || !isDeepStrictEqual(signed[key], value),
  );
  if (differing) return `it signs another "${differing[0]}"`;
  return (await import('./webauthn.ts')).whyFalse(assertion);
}

/** A passkey signed the real note and values, so those in which the receipt has masked a secret cannot be compared. */
function expectedTerms(
  { decision, run, question, content, correction }: Consent,
  { by, option, note, inputs }: Approval,
): object {
  const isWhole = (value: unknown): boolean => !JSON.stringify(value).includes('***');
  return {
    type: ANSWER_MESSAGE,
    decision,
    run,
    by: by.name,
    option,
    consents: true,
    content: content.map(({ hash }, index) => (index === correction?.index ? correction.original_hash : hash)),
    correction_sha256: correction?.sha256 ?? null,
    correction_index: correction?.index ?? null,
    ...(isWhole(question) && { question_sha256: sha256(question) }),
    ...(isWhole(note) && { note_sha256: hashOfNote(note) }),
    ...(isWhole(inputs) && { inputs_sha256: hashOfValues((inputs as JsonObject | null) ?? undefined) }),
  };
}
