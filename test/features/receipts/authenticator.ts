import { createHash, generateKeyPairSync, randomBytes, sign } from 'node:crypto';
import { isoCBOR } from '@simplewebauthn/server/helpers';

const USER_PRESENT = 0x01;
const USER_VERIFIED = 0x04;
const HAS_CREDENTIAL = 0x40;

const hash = (bytes: string | Buffer) => createHash('sha256').update(bytes).digest();
const encode = (bytes: string | Uint8Array) => Buffer.from(bytes).toString('base64url');

/** A scripted authenticator with one Ed25519 passkey, for replies that Chromium's virtual one would not give. */
export function authenticator(site: string) {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const rawId = randomBytes(16);
  const id = encode(rawId);
  const dataFor = (rpId: string, flags: number) => Buffer.concat([hash(rpId), Buffer.from([flags, 0, 0, 0, 0])]);
  return {
    create({ nonce, options: { challenge, rp } }) {
      const x = Buffer.from(publicKey.export({ format: 'jwk' }).x, 'base64url');
      const coseKey = isoCBOR.encode(
        new Map([
          [1, 1],
          [3, -8],
          [-1, 6],
          [-2, x],
        ]),
      );
      const header = dataFor(rp.id, USER_PRESENT | USER_VERIFIED | HAS_CREDENTIAL);
      const authData = Buffer.concat([header, Buffer.alloc(16), Buffer.from([0, rawId.length]), rawId, coseKey]);
      const response = {
        clientDataJSON: encode(JSON.stringify({ type: 'webauthn.create', challenge, origin: site })),
        attestationObject: encode(
          isoCBOR.encode(new Map(Object.entries({ fmt: 'none', attStmt: new Map(), authData }))),
        ),
      };
      return { nonce, registration: { id, rawId: id, type: 'public-key', response } };
    },
    sign({ nonce, options: { challenge, rpId } }, { origin = site, verifiesUser = true } = {}) {
      const data = dataFor(rpId, USER_PRESENT | (verifiesUser ? USER_VERIFIED : 0));
      const client = JSON.stringify({ type: 'webauthn.get', challenge, origin });
      const signature = encode(sign(null, Buffer.concat([data, hash(client)]), privateKey));
      return {
        nonce,
        assertion: { id, response: { authenticatorData: encode(data), clientDataJSON: encode(client), signature } },
      };
    },
  };
}
