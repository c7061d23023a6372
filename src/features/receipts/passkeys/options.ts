import { randomBytes } from 'node:crypto';
import type {
  PublicKeyCredentialCreationOptionsJSON,
  PublicKeyCredentialRequestOptionsJSON,
} from '@simplewebauthn/server';
import { CHALLENGE_MS, challengeFor } from './challenge.ts';
import type { Passkey } from './events.ts';
import type { RelyingParty } from './relying-party.ts';

/** The COSE numbers of Ed25519, ES256 and RS256. */
export const ALGORITHMS = [-8, -7, -257];

/** What a browser passes to WebAuthn, and the nonce that it must send back with the result. */
export interface SigningRequest {
  nonce: string;
  options: PublicKeyCredentialRequestOptionsJSON;
}

export interface CreationRequest {
  nonce: string;
  options: PublicKeyCredentialCreationOptionsJSON;
}

export function signingOptions(party: RelyingParty, keys: Passkey[], message: string): SigningRequest['options'] {
  return {
    rpId: party.id,
    challenge: challengeFor(message),
    allowCredentials: keys.map(({ id }) => ({ id, type: 'public-key' })),
    userVerification: 'required',
    timeout: CHALLENGE_MS,
  };
}

export function creationOptions(
  party: RelyingParty,
  name: string,
  keys: Passkey[],
  message: string,
): CreationRequest['options'] {
  return {
    rp: { id: party.id, name: 'Countersign' },
    // With the same id, a device would overwrite this name's passkey for another project on `localhost`.
    user: { id: randomBytes(16).toString('base64url'), name, displayName: name },
    challenge: challengeFor(message),
    pubKeyCredParams: ALGORITHMS.map((alg) => ({ alg, type: 'public-key' })),
    excludeCredentials: keys.map(({ id }) => ({ id, type: 'public-key' })),
    authenticatorSelection: { residentKey: 'preferred', userVerification: 'required' },
    attestation: 'none',
    timeout: CHALLENGE_MS,
  };
}
