import { createHmac, timingSafeEqual } from 'node:crypto';
import { linkKey } from '../../host/store/records/access.ts';
import type { Runtime } from '../runtime.ts';

const LINK_SECONDS = 7 * 24 * 3600;

type Signer = Pick<Runtime, 'store' | 'clock' | 'settings'>;

/** A page of the console, such as `/runs/ID`, for someone who is signed in. Undefined without `public_url`. */
export function consoleLink({ settings }: Pick<Runtime, 'settings'>, path: string): string | undefined {
  const { publicUrl } = settings();
  return publicUrl && publicUrl + path;
}

/**
 * A link to the page for one decision. Anyone who has it can answer as a person, so it is never recorded, logged or
 * given to an agent. Undefined without `public_url`.
 */
export async function decisionLink(signer: Signer, decision: string): Promise<string | undefined> {
  const page = consoleLink(signer, `/answer/${decision}`);
  if (!page) return undefined;
  const expires = Math.floor(signer.clock.now() / 1000) + LINK_SECONDS;
  return `${page}?key=${expires}.${await sign(signer, `link ${decision} ${expires}`)}`;
}

export async function checkLink(signer: Signer, decision: string, key: string): Promise<'good' | 'expired' | 'forged'> {
  const [, expires, signature = ''] = /^(\d{1,15})\.(\w+)$/.exec(key) ?? [];
  if (!isSameSignature(signature, await sign(signer, `link ${decision} ${expires}`))) return 'forged';
  return signer.clock.now() < Number(expires) * 1000 ? 'good' : 'expired';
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
