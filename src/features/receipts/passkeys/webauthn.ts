// Only this file imports SimpleWebAuthn, which is large. Load it with `await import()`.
import {
  type RegistrationResponseJSON,
  verifyAuthenticationResponse,
  verifyRegistrationResponse,
} from '@simplewebauthn/server';
import { decodeAttestationObject } from '@simplewebauthn/server/helpers';
import { messageOf, refusal } from '../../../core/errors.ts';
import { challengeFor } from './challenge.ts';
import type { Passkey } from './events.ts';
import { ALGORITHMS } from './options.ts';
import type { Proof } from './proof.ts';
import type { RelyingParty } from './relying-party.ts';

/** Why a proof is not its key's signature over its message, made with the user verified. Undefined if it is. */
export async function whyFalse(proof: Proof): Promise<string | undefined> {
  const {
    credential_id: id,
    authenticator_data: authenticatorData,
    client_data_json: clientDataJSON,
    signature,
  } = proof;
  try {
    const { verified } = await verifyAuthenticationResponse({
      response: {
        id,
        rawId: id,
        type: 'public-key',
        clientExtensionResults: {},
        response: { authenticatorData, clientDataJSON, signature },
      },
      expectedChallenge: challengeFor(proof.message),
      expectedOrigin: proof.origin,
      expectedRPID: proof.rp_id,
      requireUserVerification: true,
      // Synced passkeys keep no counter. A replay is stopped by the message, which fits only one answer.
      credential: { id, publicKey: bytesOf(proof.public_key), counter: 0 },
    });
    return verified ? undefined : 'the signature does not match';
  } catch (error) {
    const problem = messageOf(error);
    return problem.includes('response challenge') ? 'it was made for something else' : problem;
  }
}

/** Checks a browser's reply to a request for a new credential, and returns that credential. */
export async function readRegistration(
  registration: object,
  message: string,
  party: RelyingParty,
): Promise<Omit<Passkey, 'label'>> {
  const response = registration as RegistrationResponseJSON;
  try {
    const attestation = decodeAttestationObject(bytesOf(response.response.attestationObject));
    // The library would fetch the revocation lists that a certificate names, from any address.
    if (!['none', 'packed'].includes(attestation.get('fmt')) || attestation.get('attStmt').get('x5c'))
      throw new Error('It has an attestation certificate, and none was asked for');
    const { registrationInfo } = await verifyRegistrationResponse({
      response,
      expectedChallenge: challengeFor(message),
      expectedOrigin: party.origins,
      expectedRPID: party.id,
      requireUserVerification: true,
      supportedAlgorithmIDs: ALGORITHMS,
    });
    if (!registrationInfo) throw new Error('Its signature does not match');
    const { id, publicKey } = registrationInfo.credential;
    return { id, publicKey: Buffer.from(publicKey).toString('base64url'), rpId: party.id };
  } catch (error) {
    throw refusal(
      'bad_passkey',
      `The passkey was not enrolled. ${messageOf(error)}.`,
      `Try again at ${party.url}/passkeys.`,
    );
  }
}

function bytesOf(base64url: string): Uint8Array<ArrayBuffer> {
  return new Uint8Array(Buffer.from(base64url, 'base64url'));
}
