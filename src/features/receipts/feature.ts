import type { Feature } from '../../runtime/feature/feature.ts';
import { passkeyAlert } from './passkeys/events.ts';

/** Proof of who approved which bytes: receipts that the project signs, and answers that a person's passkey signs. */
export const receipts: Feature = {
  upkeep: {
    keyFiles: async (project) => [(await import('./signing-key.ts')).ensureKeyFile(project)],
    revocations: ['passkey.reset'],
    credentials: async (runtime) => (await import('./passkeys/manage.ts')).describePasskeys(runtime),
  },
  alertFor: passkeyAlert,
  signatures: {
    async check(runtime, terms, signature) {
      const { answerTerms, checkSignature } = await import('./passkeys/signing.ts');
      return checkSignature(runtime, answerTerms(terms), signature);
    },
    site: async (runtime) => (await (await import('./passkeys/relying-party.ts')).relyingParty(runtime)).url,
  },
};
