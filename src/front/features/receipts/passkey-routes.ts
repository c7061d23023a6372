import * as z from 'zod/mini';
import { optional, required } from '../../../core/yaml/fields.ts';
import {
  answerTerms,
  beginEnrolment,
  enrol,
  passkeys,
  relyingParty,
  requestConfirmation,
  requestSignature,
} from '../../../features/receipts/index.ts';
import { termsToSign } from '../../../runtime/decisions/answer.ts';
import { route } from '../../http/api/route.ts';
import { string, time } from '../../http/api/schemas.ts';
import { answerBody, decisionOf, replyOf, viewerOf } from '../../http/routes/decisions.ts';

const challenge = z.object({
  nonce: string,
  options: required(z.object({ challenge: string }), "WebAuthn's options, as JSON."),
});
const code = optional(string, 'For a first passkey: the code from "countersign passkey invite".');
const newCredential = {
  nonce: required(string, 'The nonce of the request for this credential.'),
  registration: required(z.looseObject({}), 'The new credential, as JSON.'),
};
const label = z.string().check(z.regex(/^[^\p{C}]{1,60}$/u, 'Use up to 60 characters, on one line.'));

export const PASSKEY_ROUTES = [
  route({
    id: 'listPasskeys',
    method: 'GET',
    path: '/api/passkeys',
    summary: "The caller's passkeys, and the address at which they work",
    returns: z.object({
      url: string,
      passkeys: z.array(z.object({ id: string, label: string, rp_id: string, enrolled_at: time })),
    }),
    handle: async ({ app, by }) => ({ url: (await relyingParty(app)).url, passkeys: await passkeys(app, by.name) }),
  }),
  route({
    id: 'beginPasskey',
    method: 'POST',
    path: '/api/passkeys/begin',
    summary: 'The options for making a passkey',
    scopes: ['answer'],
    body: z.strictObject({ code }),
    returns: challenge,
    handle: ({ app, by, body }) => beginEnrolment(app, by, body.code),
  }),
  route({
    id: 'confirmPasskey',
    method: 'POST',
    path: '/api/passkeys/confirm',
    summary: 'The challenge with which an earlier passkey allows a new one',
    scopes: ['answer'],
    body: z.strictObject(newCredential),
    returns: challenge,
    handle: ({ app, by, body }) => requestConfirmation(app, by, body),
  }),
  route({
    id: 'enrolPasskey',
    method: 'POST',
    path: '/api/passkeys',
    summary: 'Enrol a passkey for the caller',
    scopes: ['answer'],
    body: z.strictObject({
      ...newCredential,
      label,
      code,
      signature: optional(z.looseObject({}), "For a further passkey: an earlier one's {nonce, assertion}."),
    }),
    returns: z.object({ id: string, label: string }),
    async handle({ app, site, by, body }) {
      const { id } = await enrol(app, by, body).finally(site.nudge);
      return { id, label: body.label };
    },
  }),
  route({
    id: 'getAnswerChallenge',
    method: 'POST',
    path: '/api/decisions/:decision/challenge',
    summary: 'The challenge that a passkey must sign for this answer',
    description: 'Send the same body to /answer, with `signature: {nonce, assertion}`.',
    scopes: ['answer'],
    body: answerBody,
    returns: challenge,
    async handle(call) {
      const terms = await termsToSign(call.app, await decisionOf(call), replyOf(call.body), viewerOf(call));
      return requestSignature(call.app, answerTerms(terms));
    },
  }),
];
