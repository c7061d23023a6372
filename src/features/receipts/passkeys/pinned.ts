import * as z from 'zod/mini';
import { isSamePerson } from '../../../core/access/people.ts';
import { sha256 } from '../../../core/hash.ts';
import { Invalid } from '../model/invalid.ts';
import type { Approval, Consent } from '../model/statement.ts';

const pinnedPasskeys = z.array(z.object({ name: z.string(), public_key: z.string() }));

/**
 * Checks a receipt against the passkeys that the verifier trusts, as `passkey list --json` prints them. Each artifact
 * must follow from hashes that those passkeys signed, so nothing here rests on the project's key. The assertions
 * themselves must have been checked already.
 */
export function whyNotPinned(
  consents: Consent[],
  artifacts: { name: string; algorithm: string; digest: string }[],
  given: unknown,
): Invalid | undefined {
  const pinned = pinnedPasskeys.safeParse(given).data;
  if (!pinned) return new Invalid('bad_key', 'The passkeys are not what "countersign passkey list --json" prints.');
  const isPinned = ({ by, assertion }: Approval): boolean =>
    pinned.some(({ name, public_key }) => isSamePerson(name, by.name) && public_key === assertion?.public_key);

  const signed = consents.filter((consent) => consent.signed && consent.approvals.length > 0);
  if (signed.length === 0) return new Invalid('not_signed', 'No approval in the receipt was signed with a passkey.');
  const unknown = signed.flatMap(({ approvals }) => approvals).find((approval) => !isPinned(approval));
  if (unknown)
    return new Invalid(
      'unknown_passkey',
      `${unknown.by.name} signed with a passkey that your list does not have for them.`,
    );

  const digests = new Set(signed.flatMap(signedDigests));
  const unsigned = artifacts.find(
    ({ algorithm, digest }) => algorithm !== 'sha256' || !digests.has(digest.toLowerCase()),
  );
  const problem = 'was approved by the word of the project, but its digest does not follow from what a passkey signed.';
  return unsigned && new Invalid('not_signed', `${unsigned.name} ${problem}`);
}

function signedDigests({ content, correction }: Consent): string[] {
  return content.flatMap(({ type, hash, listing }, index) => {
    if (index === correction?.index) return correction.sha256;
    if (type === 'file') return hash;
    return listing && sha256(JSON.stringify(listing)) === hash ? listing.flatMap(([, digest]) => digest ?? []) : [];
  });
}
