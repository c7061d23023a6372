import { refusal } from '../errors.ts';
import type { Actor } from './actor.ts';

/** The channel of a call that comes from inside one of the project's own steps. */
export const STEP_CHANNEL = 'step';

export function isPerson({ kind, channel }: Actor, personChannels: readonly string[]): boolean {
  return kind === 'person' && personChannels.includes(channel);
}

/** `action` ends the sentence "A step cannot". */
export function refuseStep({ channel }: Actor, action: string, hint = 'Do it from outside the run.'): void {
  if (channel === STEP_CHANNEL) throw refusal('from_step', `A step cannot ${action}.`, hint);
}

/** `action` ends the sentence "Only a person may". */
export function requirePerson(actor: Actor, personChannels: readonly string[], action: string): void {
  if (!isPerson(actor, personChannels))
    throw refusal('person_required', `Only a person may ${action}.`, describeChannels(personChannels));
}

export function describeChannels(personChannels: readonly string[]): string {
  return `This project takes a person's word through: ${personChannels.join(', ') || 'no channel'} (person_channels).`;
}
