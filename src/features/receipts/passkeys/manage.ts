import { randomBytes } from 'node:crypto';
import type { Actor } from '../../../core/access/actor.ts';
import { isSamePerson } from '../../../core/access/people.ts';
import { requirePerson } from '../../../core/access/permissions.ts';
import { CountersignError, refusal } from '../../../core/errors.ts';
import { sha256 } from '../../../core/hash.ts';
import { PROJECT_STREAM } from '../../../core/journal/streams.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { recordRevocations } from '../../../runtime/access/revocation-log.ts';
import { withFeatures } from '../../../runtime/feature/feature.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import { RECEIPT_LIMITS } from '../model/limits.ts';
import { passkeyEvents } from '../store.ts';
import { keysOf } from './events.ts';
import { relyingParty } from './relying-party.ts';

export interface PasskeyView {
  name: string;
  id: string;
  label: string;
  rp_id: string;
  /** A COSE key in base64url, as receipts have it. */
  public_key: string;
  enrolled_at: string;
}

export interface Invitation {
  name: string;
  code: string;
  expires_at: string;
  /** The page at which to enter the code. The link itself is no secret. */
  url: string;
}

/** The passkeys of one person, or of everyone. */
export async function passkeys({ store }: Runtime, only?: string): Promise<PasskeyView[]> {
  const events = await passkeyEvents(store.db);
  const named = [...new Set(events.map(({ name }) => name))];
  const people =
    only === undefined ? named.filter((name) => named.find((it) => isSamePerson(it, name)) === name) : [only];
  return people.flatMap((name) =>
    keysOf(events, name).keys.map(({ id, label, rpId, publicKey, enrolledAt }) => ({
      name,
      id,
      label,
      rp_id: rpId,
      public_key: publicKey,
      enrolled_at: isoTime(enrolledAt),
    })),
  );
}

/** Names each passkey and unused enrolment code, as `restore` lists them. */
export async function describePasskeys({ store, clock }: Runtime): Promise<string[]> {
  const events = await passkeyEvents(store.db);
  return [...new Set(events.map(({ name }) => name))].flatMap((name) => {
    const { keys, invitation } = keysOf(events, name);
    const isInvited = invitation !== undefined && invitation.expiresAt > clock.now();
    return [
      ...keys.map(({ label }) => `the passkey "${label}" of ${name}`),
      ...(isInvited ? [`the passkey code of ${name}`] : []),
    ];
  });
}

/** Makes the code with which a person who is signed in enrols their first passkey. It replaces any earlier code. */
export async function invite(runtime: Runtime, name: string, by: Actor): Promise<Invitation> {
  requireOperator(runtime, by, 'invite someone to enrol a passkey');
  const code = randomBytes(12)
    .toString('hex')
    .replace(/.{4}(?!$)/g, '$&-');
  const expiresAt = runtime.clock.now() + RECEIPT_LIMITS.passkeyCodeHours * 3_600_000;
  await runtime.store.write(async (tx) => {
    await tx.lock(PROJECT_STREAM);
    if (keysOf(await passkeyEvents(tx.db), name).keys.length > 0) {
      const hint = `They add another in the console, with that one. If it is lost, run "countersign passkey reset ${name}".`;
      throw refusal('has_passkey', `${name} already has a passkey.`, hint);
    }
    const invited = { type: 'passkey.invited', name, codeHash: hashOfCode(code), expiresAt } as const;
    await tx.append(PROJECT_STREAM, [newEvent(runtime, by, invited)]);
  });
  return { name, code, expires_at: isoTime(expiresAt), url: `${(await relyingParty(runtime)).url}/passkeys` };
}

/** Removes a person's passkeys and any unused code. Returns how many passkeys there were. */
export function reset(runtime: Runtime, name: string, by: Actor): Promise<number> {
  requireOperator(runtime, by, 'reset passkeys');
  return withFeatures(runtime, undefined, () =>
    runtime.store.write(async (tx) => {
      await tx.lock(PROJECT_STREAM);
      const { keys, invitation } = keysOf(await passkeyEvents(tx.db), name);
      if (keys.length === 0 && !invitation)
        throw new CountersignError('not_found', `${name} has no passkey.`, {
          hint: '"countersign passkey list" shows who has.',
        });
      await recordRevocations(runtime, tx, [newEvent(runtime, by, { type: 'passkey.reset', name })]);
      return keys.length;
    }),
  );
}

/** Only the command line counts. Otherwise a stolen cookie would be enough to get a passkey. */
function requireOperator({ settings }: Runtime, by: Actor, action: string): void {
  const local = settings().personChannels.filter((channel) => channel === 'tty' || channel === 'cli');
  requirePerson(by, local, action);
}

/** Case, dashes and spaces do not count, since a code is often typed on a phone. */
export function hashOfCode(code: string): string {
  return sha256(code.toLowerCase().replace(/[\s-]/g, ''));
}
