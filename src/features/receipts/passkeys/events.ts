import { describeActor } from '../../../core/access/actor.ts';
import { isSamePerson } from '../../../core/access/people.ts';
import type { Recorded } from '../../../core/journal/events.ts';
import type { Alert } from '../../../runtime/feature/reports.ts';

/** A WebAuthn credential. `id` and `publicKey`, which is a COSE key, are in base64url. */
export interface Passkey {
  id: string;
  publicKey: string;
  /** The host name that it was made for. It works under no other. */
  rpId: string;
  label: string;
}

/** These are in the project's stream. `name` is the person's. */
export type PasskeyEvent =
  | { type: 'passkey.invited'; name: string; codeHash: string; expiresAt: number }
  /** `confirmedBy` is the id of the earlier passkey that allowed it, or null if an enrolment code did. */
  | { type: 'passkey.enrolled'; name: string; passkey: Passkey; confirmedBy: string | null }
  | { type: 'passkey.reset'; name: string };

export interface PersonsKeys {
  keys: (Passkey & { enrolledAt: number })[];
  /** The latest enrolment code, unless it has been used. It may have expired. */
  invitation: { codeHash: string; expiresAt: number } | undefined;
}

export function keysOf(events: Recorded<PasskeyEvent>[], name: string): PersonsKeys {
  let person: PersonsKeys = { keys: [], invitation: undefined };
  for (const event of events.filter((it) => isSamePerson(it.name, name))) {
    if (event.type === 'passkey.invited') person = { ...person, invitation: event };
    else {
      const keys = event.type === 'passkey.reset' ? [] : [...person.keys, { ...event.passkey, enrolledAt: event.at }];
      person = { keys, invitation: undefined };
    }
  }
  return person;
}

export function isPasskeyEvent(event: Recorded): event is Recorded<PasskeyEvent> {
  return event.type.startsWith('passkey.');
}

export function passkeyAlert(event: Recorded): Alert | undefined {
  if (event.type !== 'passkey.enrolled' && event.type !== 'passkey.reset') return undefined;
  const { type, name, actor } = event;
  const about = { type, workflow: null, run: null, subject: null, concerns: name };
  if (event.type === 'passkey.reset') {
    const text = `${describeActor(actor)} removed them. ${name} can sign nothing until a new one is enrolled.`;
    return { ...about, title: `The passkeys of ${name} were reset`, text };
  }
  const allowed = event.confirmedBy ? 'an earlier passkey' : 'an enrolment code';
  const text = `"${event.passkey.label}" was allowed by ${allowed}. If ${name} did not do this, run: countersign passkey reset ${name}`;
  return { ...about, title: `A passkey was enrolled for ${name}`, text };
}

declare module '../../../core/journal/events.ts' {
  interface EventsByTopic {
    passkeys: PasskeyEvent;
  }
}

declare module '../../../runtime/feature/reports.ts' {
  interface AlertTypes {
    'passkey.enrolled': true;
    'passkey.reset': true;
  }
}
