// The Dead Simple Signing Envelope, version 1: https://github.com/secure-systems-lab/dsse
import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import * as z from 'zod/mini';
import { Invalid } from './invalid.ts';
import { keyIdOf } from './public-key.ts';

const IN_TOTO = 'application/vnd.in-toto+json';

export const envelopeSchema = z.object({
  payloadType: z.string(),
  payload: z.string(),
  signatures: z.array(z.object({ keyid: z.optional(z.string()), sig: z.string() })),
});

export type Envelope = z.output<typeof envelopeSchema>;

export function signEnvelope(payload: Buffer, privateKey: KeyObject): Envelope {
  const sig = sign(null, preAuthEncoding(IN_TOTO, payload), privateKey).toString('base64');
  return {
    payloadType: IN_TOTO,
    payload: payload.toString('base64'),
    signatures: [{ keyid: keyIdOf(createPublicKey(privateKey)), sig }],
  };
}

/** Returns an envelope's payload, if one of its signatures is this key's. */
export function openEnvelope(given: unknown, publicKey: KeyObject): Buffer {
  const envelope = envelopeSchema.safeParse(given).data;
  if (!envelope)
    throw new Invalid('not_a_receipt', 'This is not a DSSE envelope. Give what "countersign receipt" prints.');
  const payload = decodeBase64(envelope.payload);
  const signed = preAuthEncoding(envelope.payloadType, payload);
  if (!envelope.signatures.some(({ sig }) => verify(null, signed, publicKey, decodeBase64(sig))))
    throw whyUnsigned(envelope, keyIdOf(publicKey));
  if (envelope.payloadType !== IN_TOTO) throw new Invalid('not_a_receipt', 'The envelope holds no in-toto statement.');
  return payload;
}

/** A key id is not signed, so it only chooses the wording of a failure. */
function whyUnsigned({ signatures }: Envelope, keyid: string): Invalid {
  if (signatures.length === 0) return new Invalid('bad_signature', 'The receipt has no signature.');
  return signatures.every((signature) => signature.keyid && signature.keyid !== keyid)
    ? new Invalid(
        'other_key',
        `The receipt has no signature by this key (${keyid.slice(0, 16)}). It names another key.`,
      )
    : new Invalid('bad_signature', 'The signature does not match: the receipt was changed after it was signed.');
}

function preAuthEncoding(type: string, payload: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(type)} ${type} ${payload.length} `), payload]);
}

/** DSSE allows either alphabet. Node's decoder skips what it does not know, so the text is encoded again and compared. */
function decodeBase64(text: string): Buffer {
  const bytes = Buffer.from(text, 'base64');
  const urlSafe = text
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replace(/={1,2}$/, '');
  if (bytes.toString('base64url') === urlSafe) return bytes;
  throw new Invalid('bad_signature', 'The receipt was changed after it was signed: it is no longer valid base64.');
}
