import { hashOfCorrectedText, needsSignature } from '../../../core/decisions/answer-terms.ts';
import { type Answer, answersOf } from '../../../core/decisions/answers.ts';
import { nameOf } from '../../../core/decisions/decision.ts';
import type { JsonObject } from '../../../core/json/json.ts';
import type { Masker } from '../../../core/masking/mask.ts';
import { isoTime } from '../../../core/time/clock.ts';
import type { StandingConsent } from '../model/standing-consents.ts';
import type { Approval, Consent } from '../model/statement.ts';
import type { Proof } from '../passkeys/proof.ts';

/** The journal is masked already. Its text is masked again here, for any secret that has been added since. */
export function describeConsent({ gate, decision }: StandingConsent, subjects: string[], masker: Masker): Consent {
  const answers = answersOf(decision);
  // If the draft was corrected, the first approver did it, and the others approved that version.
  const [{ by, correction } = decision.answer] = answers;
  return {
    decision: decision.id,
    run: decision.run,
    gate: gate.path,
    question: masker.text(decision.message),
    content: decision.content.map((item) => ({ type: item.type, name: masker.name(nameOf(item)), hash: item.hash })),
    correction: correction
      ? {
          by: by.name,
          index: correction.index,
          original_hash: correction.original.hash,
          sha256: hashOfCorrectedText(correction),
        }
      : null,
    signed: needsSignature(decision),
    subjects,
    approvals: answers.map((answer) => describeApproval(answer, masker)),
  };
}

function describeApproval({ by, at, option, note, inputs, proof }: Answer, masker: Masker): Approval {
  return {
    by,
    at: isoTime(at),
    option,
    note: note && masker.text(note),
    inputs: inputs ? (masker.value(inputs) as JsonObject) : null,
    assertion: (proof as Proof | undefined) ?? null,
  };
}
