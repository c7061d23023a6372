import type { Actor } from '../../../core/access/actor.ts';
import { requirePerson } from '../../../core/access/permissions.ts';
import { refusal } from '../../../core/errors.ts';
import { sha256 } from '../../../core/hash.ts';
import { PROJECT_STREAM } from '../../../core/journal/streams.ts';
import { withFeatures } from '../../../runtime/feature/feature.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import { passkeyEvents } from '../store.ts';
import { checkNonce, newNonce } from './challenge.ts';
import { keysOf, type Passkey, type PersonsKeys } from './events.ts';
import { hashOfCode } from './manage.ts';
import { type CreationRequest, creationOptions, type SigningRequest } from './options.ts';
import { relyingParty } from './relying-party.ts';
import { checkSignature, messageFor, requestSignature, type Terms } from './signing.ts';

/** A credential that a browser has made, with the nonce of the request for it. */
export interface NewCredential {
  nonce: string;
  registration: object;
}

export interface Enrolment extends NewCredential {
  label: string;
  /** A first passkey needs the code. Any further one needs an earlier one's signature. */
  code?: string | undefined;
  signature?: unknown;
}

/** The code is checked here too, so that a wrong one leaves no unused passkey on the person's device. */
export async function beginEnrolment(runtime: Runtime, by: Actor, code: string | undefined): Promise<CreationRequest> {
  const person = await enrollingPerson(runtime, by);
  if (person.keys.length === 0) requireCode(runtime, by.name, person, code);
  const nonce = await newNonce(runtime);
  return {
    nonce,
    options: creationOptions(await relyingParty(runtime), by.name, person.keys, creationMessage(by, nonce)),
  };
}

/** Asks an earlier passkey to sign for a new one. */
export async function requestConfirmation(runtime: Runtime, by: Actor, given: NewCredential): Promise<SigningRequest> {
  await enrollingPerson(runtime, by);
  return requestSignature(runtime, confirmationTerms(by, await readCredential(runtime, by, given)));
}

export async function enrol(
  runtime: Runtime,
  by: Actor,
  { label, code, signature, ...given }: Enrolment,
): Promise<Passkey> {
  const { name } = by;
  const before = await enrollingPerson(runtime, by);
  if (before.keys.length === 0) requireCode(runtime, name, before, code);
  else if (signature === undefined) throw needsEarlierKey(name);
  const passkey = { ...(await readCredential(runtime, by, given)), label };
  const proof =
    before.keys.length > 0 ? await checkSignature(runtime, confirmationTerms(by, passkey), signature) : undefined;
  const confirmedBy = proof?.credential_id ?? null;
  await withFeatures(runtime, undefined, () =>
    runtime.store.write(async (tx) => {
      await tx.lock(PROJECT_STREAM);
      // Look again under the lock: the code may have been used, or the keys reset, in the meantime.
      const events = await passkeyEvents(tx.db);
      const person = keysOf(events, name);
      if (confirmedBy === null) requireCode(runtime, name, person, code);
      else if (!person.keys.some(({ id }) => id === confirmedBy)) throw needsEarlierKey(name);
      // One credential under two names would let one person count twice.
      if (events.some((event) => event.type === 'passkey.enrolled' && event.passkey.id === passkey.id))
        throw refusal('bad_passkey', 'This passkey has been enrolled before.', 'Make a new one.');
      await tx.append(PROJECT_STREAM, [
        newEvent(runtime, by, { type: 'passkey.enrolled', name, passkey, confirmedBy }),
      ]);
    }),
  );
  return passkey;
}

async function enrollingPerson({ store, settings }: Runtime, by: Actor): Promise<PersonsKeys> {
  requirePerson(by, settings().personChannels, 'enrol a passkey');
  return keysOf(await passkeyEvents(store.db), by.name);
}

function requireCode({ clock }: Runtime, name: string, { invitation }: PersonsKeys, code = ''): void {
  if (invitation?.codeHash === hashOfCode(code) && clock.now() < invitation.expiresAt) return;
  const hint = `An operator gets one with "countersign passkey invite ${name}", in a terminal.`;
  throw refusal(
    'bad_code',
    `The first passkey of ${name} needs an enrolment code that is unused and has not expired.`,
    hint,
  );
}

function needsEarlierKey(name: string): Error {
  const hint = `If they are all lost, an operator runs "countersign passkey reset ${name}", in a terminal.`;
  return refusal('signature_required', `A further passkey needs the signature of one that ${name} already has.`, hint);
}

async function readCredential(
  runtime: Runtime,
  by: Actor,
  { nonce, registration }: NewCredential,
): Promise<Omit<Passkey, 'label'>> {
  await checkNonce(runtime, nonce);
  const { readRegistration } = await import('./webauthn.ts');
  return readRegistration(registration, creationMessage(by, nonce), await relyingParty(runtime));
}

function creationMessage({ name }: Actor, nonce: string): string {
  return messageFor({ type: 'countersign.create-passkey.v1', by: name }, nonce);
}

function confirmationTerms({ name }: Actor, { id, publicKey }: Omit<Passkey, 'label'>): Terms & { passkey: string } {
  return { type: 'countersign.confirm-passkey.v1', by: name, passkey: sha256(`${id} ${publicKey}`) };
}
