import * as z from 'zod/mini';

const base64url = z.string().check(z.regex(/^[\w-]+$/));

/** What a browser sends: the challenge's nonce, and the authenticator's reply as `PublicKeyCredential.toJSON` has it. */
export const signatureSchema = z.object({
  nonce: z.string(),
  assertion: z.object({
    id: base64url,
    response: z.object({ authenticatorData: base64url, clientDataJSON: base64url, signature: base64url }),
  }),
});

/** All that is needed to check an assertion offline. The challenge is the SHA-256 of `message`. */
export const proofSchema = z.object({
  message: z.string(),
  credential_id: base64url,
  /** A COSE key. */
  public_key: base64url,
  rp_id: z.string(),
  origin: z.string(),
  authenticator_data: base64url,
  client_data_json: base64url,
  signature: base64url,
});

export type Proof = z.output<typeof proofSchema>;
