import { needsSignature } from '../../../core/decisions/answer-terms.ts';
import { type Answer, answersOf } from '../../../core/decisions/answers.ts';
import { nameOf } from '../../../core/decisions/decision.ts';
import type { JsonObject } from '../../../core/json/json.ts';
import type { Masker } from '../../../core/masking/mask.ts';
import { isoTime } from '../../../core/time/clock.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { StandingConsent } from '../model/standing-consents.ts';
import type { Approval, Consent } from '../model/statement.ts';
import type { Proof } from '../passkeys/proof.ts';
import { approvedListing } from './subjects.ts';

/** The journal is masked already. Its text is masked again here, for any secret that has been added since. */
export async function describeConsent(
  runtime: Runtime,
  { state, gate, decision }: StandingConsent,
  subjects: string[],
  masker: Masker,
): Promise<Consent> {
  const content: Consent['content'] = [];
  for (const item of decision.content) {
    const listing = needsSignature(decision) ? await approvedListing(runtime, state, item) : undefined;
    const isShown = listing?.every(([name]) => masker.name(name) === name);
    content.push({ type: item.type, name: masker.name(nameOf(item)), hash: item.hash, ...(isShown && { listing }) });
  }
  const answers = answersOf(decision);
  // If the draft was corrected, the first approver did it, and the others approved that version.
  const [{ by, correction } = decision.answer] = answers;
  return {
    decision: decision.id,
    run: decision.run,
    gate: gate.path,
    question: masker.text(decision.message),
    content,
    correction: correction
      ? {
          by: by.name,
          index: correction.index,
          original_hash: correction.original.hash,
          sha256: correction.snapshot.hash,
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
