import { refusal } from '../errors.ts';
import { MCP_CHANNEL } from '../turns/attached-turn.ts';
import type { Actor } from './actor.ts';

/** The channel of a call that comes from inside one of the project's own steps. */
export const STEP_CHANNEL = 'step';

/** Any program can write to a pipe or send a bearer token, so these channels do not prove that a person is present. */
const PROGRAM_CHANNELS = ['cli', 'api'];

/** Classifies a caller as a person or a program, once it is known not to be an agent or a step. */
export function callerOn(channel: string, name: string, personChannels: readonly string[]): Actor {
  const isProgram = PROGRAM_CHANNELS.includes(channel) && !personChannels.includes(channel);
  return { kind: isProgram ? 'program' : 'person', name, channel };
}

/**
 * Whether an actor is the user's own agent, calling over MCP, from a shell or with a token that it created. These three
 * cannot be told apart, so they are treated as one author.
 */
export function isOutsideAgent({ kind, channel }: Actor): boolean {
  return kind === 'agent' && channel !== STEP_CHANNEL && channel !== 'turn';
}

/** Whether the user's own agent started a run, or the run that it is a child of. */
export function isStartedByAgent({ actor, underAgent }: { actor: Actor; underAgent?: true | undefined }): boolean {
  return underAgent ?? isOutsideAgent(actor);
}

export function isPerson({ kind, channel }: Actor, personChannels: readonly string[]): boolean {
  return kind === 'person' && personChannels.includes(channel);
}

/** Throws if the caller is a step. `action` completes the message "A step cannot …". */
export function refuseStep({ channel }: Actor, action: string, hint = 'Do it from outside the run.'): void {
  if (channel === STEP_CHANNEL) throw refusal('from_step', `A step cannot ${action}.`, hint);
}

/** Throws unless the caller is a person. `action` completes the message "Only a person may …". */
export function requirePerson(actor: Actor, personChannels: readonly string[], action: string): void {
  if (isPerson(actor, personChannels)) return;
  const hint = [whereIsAPerson(actor, personChannels), howToTrustChannel(actor)].filter(Boolean).join(' ');
  throw refusal('person_required', `Only a person may ${action}.${whyNoPerson(actor)}`, hint);
}

/** Explains why a caller does not count as a person. The text starts with a space, so that it can follow a message. */
export function whyNoPerson(actor: Actor): string {
  const { kind, name, channel } = actor;
  if (kind === 'program')
    return ` A caller ${channel === 'api' ? 'with a bearer token' : 'without a terminal'} counts as a program.`;
  if (!isOutsideAgent(actor) || channel === MCP_CHANNEL) return '';
  return usesToken(actor)
    ? ` The token "${name}" was made in a coding agent's shell, so it counts as that agent.`
    : ` This shell's environment says that ${name} runs it, so it counts as an agent.`;
}

const PLACES: Record<string, string> = {
  tty: 'in their own terminal',
  web: 'in the console',
  elicitation: "in an MCP client's dialog",
  cli: 'on a pipe',
  api: 'with a token',
};

export function whereIsAPerson(actor: Actor, personChannels: readonly string[]): string {
  const places = personChannels.flatMap((channel) => PLACES[channel] ?? []);
  if (places.length === 0) return 'No channel counts as a person in this project (person_channels).';
  const signIn =
    isOutsideAgent(actor) && usesToken(actor)
      ? ' For a sign-in link of your own, run "countersign token create NAME --sign-in" in your own terminal.'
      : '';
  return `A person can do it ${places.join(' or ')} (person_channels).${signIn}`;
}

export function howToTrustChannel({ kind, channel }: Actor): string | undefined {
  if (kind !== 'program') return undefined;
  return `To count every such caller as a person, add "${channel}" to person_channels in countersign.yaml.`;
}

function usesToken({ channel }: Actor): boolean {
  return channel === 'api' || channel === 'web';
}
