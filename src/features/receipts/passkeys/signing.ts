import type { AnswerTerms } from '../../../core/decisions/answer-terms.ts';
import { refusal } from '../../../core/errors.ts';
import { isObject, tryParseJson } from '../../../core/json/json.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { passkeyEvents } from '../store.ts';
import { checkNonce, newNonce } from './challenge.ts';
import { keysOf, type Passkey } from './events.ts';
import { type SigningRequest, signingOptions } from './options.ts';
import { type Proof, signatureSchema } from './proof.ts';
import { type RelyingParty, relyingParty } from './relying-party.ts';

export const ANSWER_MESSAGE = 'countersign.answer.v1';

/** What a passkey signs, apart from the nonce. `type` keeps a signature for one purpose from serving another. */
export type Terms = { type: string; by: string };

export function messageFor(terms: Terms, nonce: string): string {
  return JSON.stringify({ ...terms, nonce });
}

export function answerTerms(terms: AnswerTerms): Terms {
  return { type: ANSWER_MESSAGE, ...terms };
}

/** Asks for a signature over some terms, by any passkey of the person that they name. */
export async function requestSignature(runtime: Runtime, terms: Terms): Promise<SigningRequest> {
  const party = await relyingParty(runtime);
  const keys = await usableKeys(runtime, terms.by, party);
  const nonce = await newNonce(runtime);
  return { nonce, options: signingOptions(party, keys, messageFor(terms, nonce)) };
}

/** Throws unless a passkey of the person that the terms name has just signed exactly those terms. */
export async function checkSignature(runtime: Runtime, terms: Terms, given: unknown): Promise<Proof> {
  const signature = signatureSchema.safeParse(given).data;
  if (!signature) throw badSignature('it is not {nonce, assertion}');
  const { id, response } = signature.assertion;
  const party = await relyingParty(runtime);
  const key = (await usableKeys(runtime, terms.by, party)).find((known) => known.id === id);
  if (!key) throw badSignature(`it is not by a passkey of ${terms.by}`);
  await checkNonce(runtime, signature.nonce);
  const client = tryParseJson(Buffer.from(response.clientDataJSON, 'base64url').toString());
  const origin = party.origins.find((ours) => isObject(client) && client.origin === ours);
  if (!origin) throw badSignature(`it was not made at ${party.url}`);
  const proof: Proof = {
    message: messageFor(terms, signature.nonce),
    credential_id: id,
    public_key: key.publicKey,
    rp_id: party.id,
    origin,
    authenticator_data: response.authenticatorData,
    client_data_json: response.clientDataJSON,
    signature: response.signature,
  };
  const fault = await (await import('./webauthn.ts')).whyFalse(proof);
  if (fault) throw badSignature(fault);
  return proof;
}

async function usableKeys({ store }: Runtime, name: string, party: RelyingParty): Promise<Passkey[]> {
  const { keys } = keysOf(await passkeyEvents(store.db), name);
  const usable = keys.filter(({ rpId }) => rpId === party.id);
  if (usable.length > 0) return usable;
  const invite = `run "countersign passkey invite ${name}" in a terminal, and enter its code at ${party.url}/passkeys.`;
  throw keys[0]
    ? refusal(
        'no_passkey',
        `The passkeys of ${name} are for ${keys[0].rpId}, and not ${party.id}.`,
        `Run "countersign passkey reset ${name}". Then ${invite}`,
      )
    : refusal('no_passkey', `${name} has no passkey.`, `To enrol one, ${invite}`);
}

function badSignature(problem: string): Error {
  return refusal(
    'bad_signature',
    `The passkey's signature is refused: ${problem}.`,
    'Nothing was recorded. Sign again.',
  );
}
