import { whyBadAssertion } from '../passkeys/check-approvals.ts';
import { whyNotPinned } from '../passkeys/pinned.ts';
import { Invalid } from './invalid.ts';
import { parsePublicKey } from './public-key.ts';
import { openReceipt, type Statement } from './statement.ts';

/** Something that the verifier holds, and wants to know was approved. */
export interface Artifact {
  /** What the verifier calls it. It is matched by its digest alone. */
  name: string;
  algorithm: 'sha256' | 'gitCommit';
  digest: string;
}

export interface Verification {
  ok: boolean;
  code: string | null;
  reason: string | null;
  /** Each artifact, with the name of the subject that it matches, if it matches one. */
  artifacts: (Artifact & { subject: string | null })[];
  /** Null unless the signature is good. */
  statement: Statement | null;
}

export interface Claim {
  receipt: unknown;
  /** The public key that the verifier trusts, as text. */
  key: string;
  artifacts: Artifact[];
  /** The passkeys that the verifier trusts. If they are given, they must have signed for each artifact. */
  passkeys?: unknown;
  /** Accepts a run that has not succeeded. */
  anyStatus?: boolean | undefined;
}

/** Checks that a receipt is genuine, that a person consented in its run, and that they approved each artifact. */
export async function verifyReceipt({
  receipt,
  key,
  artifacts: held,
  passkeys,
  anyStatus,
}: Claim): Promise<Verification> {
  let statement: Statement;
  try {
    statement = openReceipt(receipt, parsePublicKey(key));
  } catch (error) {
    return failedVerification(error);
  }
  const artifacts = held.map((artifact) => {
    const match = statement.subject.find(({ digest }) => digest[artifact.algorithm] === artifact.digest.toLowerCase());
    return { ...artifact, subject: match?.name ?? null };
  });
  const fault =
    whyNoConsent(statement) ??
    (await whyBadAssertion(statement.predicate.consents)) ??
    (anyStatus ? undefined : whyUnfinished(statement)) ??
    whyUnapproved(artifacts) ??
    (passkeys === undefined ? undefined : whyNotPinned(statement.predicate.consents, artifacts, passkeys));
  return { ok: !fault, code: fault?.code ?? null, reason: fault?.message ?? null, artifacts, statement };
}

export function failedVerification(error: unknown): Verification {
  if (!(error instanceof Invalid)) throw error;
  return { ok: false, code: error.code, reason: error.message, artifacts: [], statement: null };
}

function whyNoConsent({ predicate: { run, consents } }: Statement): Invalid | undefined {
  if (consents.length > 0) return undefined;
  const problem = `The receipt is genuine, but ${run.id} has no consent: no person's approval stands in it.`;
  return new Invalid('no_consent', `${problem} An answer by a timer, an agent or a program is not one.`);
}

/** A run that has not succeeded may have failed a check after the approval, or may yet be rejected at another gate. */
function whyUnfinished({ predicate: { run } }: Statement): Invalid | undefined {
  if (run.status === 'succeeded') return undefined;
  const problem = `${run.id} had not succeeded when the receipt was signed: its status was "${run.status}".`;
  return new Invalid('not_succeeded', `${problem} To accept its approvals all the same, add --any-status.`);
}

function whyUnapproved(artifacts: Verification['artifacts']): Invalid | undefined {
  const reasons = artifacts
    .filter(({ subject }) => subject === null)
    .map(
      ({ name, algorithm, digest }) =>
        `${name} was not approved: the receipt has no subject with ${algorithm} ${digest}.`,
    );
  return reasons.length > 0 ? new Invalid('not_approved', reasons.join('\n')) : undefined;
}
