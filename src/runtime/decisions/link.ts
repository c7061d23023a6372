import { createHmac, timingSafeEqual } from 'node:crypto';
import { isSamePerson } from '../../core/access/people.ts';
import { linkKey, listTokens } from '../../host/store/records/access.ts';
import type { Runtime } from '../runtime.ts';

const LINK_SECONDS = 7 * 24 * 3600;

type Signer = Pick<Runtime, 'store' | 'clock' | 'settings'>;

/** A page of the console, such as `/runs/ID`, for someone who is signed in. Undefined without `public_url`. */
export function consoleLink({ settings }: Pick<Runtime, 'settings'>, path: string): string | undefined {
  const { publicUrl } = settings();
  return publicUrl && publicUrl + path;
}

/**
 * A link to the page for one decision. Whoever has a link that names a `person` answers as that person, so no link is
 * ever recorded, logged or given to an agent. Undefined without `public_url`.
 */
export async function decisionLink(signer: Signer, decision: string, person?: string): Promise<string | undefined> {
  const page = consoleLink(signer, `/answer/${decision}`);
  if (!page) return undefined;
  const expires = String(Math.floor(signer.clock.now() / 1000) + LINK_SECONDS);
  const parts = [expires, await signLink(signer, decision, expires, person)];
  return `${page}?key=${[...parts, ...(person ? [Buffer.from(person).toString('hex')] : [])].join('.')}`;
}

type CheckedLink = { state: 'good'; person: string | undefined } | { state: 'expired' | 'forged' };

export async function checkLink(signer: Signer, decision: string, key: string): Promise<CheckedLink> {
  const [, expires = '', signature = '', hex] = /^(\d{1,15})\.(\w+)(?:\.((?:[\da-f]{2})+))?$/.exec(key) ?? [];
  const person = hex && Buffer.from(hex, 'hex').toString();
  if (!isSameSignature(signature, await signLink(signer, decision, expires, person))) return { state: 'forged' };
  return signer.clock.now() < Number(expires) * 1000 ? { state: 'good', person } : { state: 'expired' };
}

/** A person's link is signed with the number of their revoked tokens, so revoking one ends every link that they were sent. */
async function signLink(
  signer: Signer,
  decision: string,
  expires: string,
  person: string | undefined,
): Promise<string> {
  if (person === undefined) return sign(signer, `link ${decision} ${expires}`);
  const tokens = await listTokens(signer.store.db);
  const revoked = tokens.filter(({ name, revokedAt }) => revokedAt !== null && isSamePerson(name, person));
  return sign(signer, `personal link ${decision} ${expires} ${revoked.length} ${person}`);
}

/**
 * A signature that appears only in the form on a link's page. An answer that includes it must have come from that page.
 */
export function pageReceipt(signer: Signer, key: string): Promise<string> {
  return sign(signer, `shown ${key}`);
}

export async function isPageReceipt(signer: Signer, key: string, given: string): Promise<boolean> {
  return isSameSignature(given, await pageReceipt(signer, key));
}

/**
 * A signature for the URL that a person is redirected to after answering, so that only they are told that the answer
 * was theirs.
 */
export function answerReceipt(signer: Signer, decision: string): Promise<string> {
  return sign(signer, `answered ${decision}`);
}

export async function isAnswerReceipt(signer: Signer, decision: string, given: string): Promise<boolean> {
  return isSameSignature(given, await answerReceipt(signer, decision));
}

/** Signatures are hexadecimal, because chat apps treat characters such as `_` in a link as formatting. */
async function sign({ store }: Signer, text: string): Promise<string> {
  return createHmac('sha256', await linkKey(store.db))
    .update(text)
    .digest('hex')
    .slice(0, 40);
}

export function isSameSignature(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}
