import { isoTime } from '../clock.ts';
import { CountersignError, refusal } from '../errors.ts';
import { LIMITS } from '../limits.ts';
import { formatBytes, suggest } from '../words.ts';
import { type Actor, describeActor } from './actor.ts';
import { ANY_MCP_CALLER, MCP_CHANNEL } from './attached-turn.ts';
import type { Decision } from './decision.ts';
import { describeChannels, isPerson, STEP_CHANNEL } from './permissions.ts';

export interface Reply {
  option: string;
  note?: string | undefined;
}

/** Why a decision takes no more answers, naming whoever got there first. */
export function whyClosed({ id, answer, withdrawal }: Decision): CountersignError | undefined {
  if (answer) {
    return refusal(
      'already_decided',
      `${id} was already answered "${answer.option}" by ${describeActor(answer.by)} at ${isoTime(answer.at)}.`,
    );
  }
  return (
    withdrawal &&
    refusal('withdrawn', `${id} was withdrawn. ${withdrawal.reason}`, 'See what is open with "countersign inbox".')
  );
}

/** Why this actor may not answer this decision, whatever the answer. */
export function whyNotAllowed(
  decision: Decision,
  actor: Actor,
  personChannels: readonly string[],
): CountersignError | undefined {
  const { id, answerBy, authors = [] } = decision;
  if (actor.channel === STEP_CHANNEL)
    return refusal('from_step', `A step cannot answer ${id}.`, 'A person answers it, from outside the run.');
  if (actor.kind === 'agent') {
    if (!answerBy.includes('agent'))
      return refusal('person_required', `Only a person may answer ${id}.`, `Ask them to run "countersign show ${id}".`);
    const isAuthor =
      authors.includes(actor.name) || (actor.channel === MCP_CHANNEL && authors.includes(ANY_MCP_CALLER));
    return isAuthor
      ? refusal(
          'own_work',
          `${actor.name} had a hand in what ${id} reviews, so it cannot answer.`,
          'Ask a person, or another agent.',
        )
      : undefined;
  }
  if (!isPerson(actor, personChannels)) {
    const hint = describeChannels(personChannels);
    return refusal('channel', `An answer through "${actor.channel}" does not count as a person's.`, hint);
  }
  return answerBy.includes('person') ? undefined : refusal('agent_required', `Only an agent may answer ${id}.`);
}

/** An option's label stands for its id. An agent that offers "Use Postgres" has the id `use-postgres` made for it. */
export function optionMeant({ options }: Decision, typed: string): string {
  if (options.some(({ id }) => id === typed)) return typed;
  const [only, other] = options.filter(({ label }) => label === typed);
  return only && !other ? only.id : typed;
}

export function whyInvalid({ id, options }: Decision, { option, note = '' }: Reply): CountersignError | undefined {
  const choice = options.find((candidate) => candidate.id === option);
  if (!choice)
    return invalid(
      'unknown_option',
      `${id} has no option "${option}".`,
      suggest(
        option,
        options.map((known) => known.id),
      ),
    );
  if (choice.needsNote && !note.trim())
    return invalid('note_required', `The option "${option}" needs a note.`, 'Add --note "what should change".');
  return whyTooLong(note);
}

export function refuseLongNote(note: string | null | undefined): void {
  const refused = whyTooLong(note ?? '');
  if (refused) throw refused;
}

function whyTooLong(note: string): CountersignError | undefined {
  if (Buffer.byteLength(note) <= LIMITS.noteBytes) return undefined;
  return invalid(
    'note_too_long',
    `The note is longer than ${formatBytes(LIMITS.noteBytes)}.`,
    'Shorten it, or name a file in it.',
  );
}

function invalid(code: string, message: string, hint: string): CountersignError {
  return new CountersignError('usage', message, { code, hint });
}

/** The one presentation rule. No flag, mode or channel is excepted from it. */
export function whyUnseen({ id, presentations }: Decision, actor: Actor): CountersignError | undefined {
  if (actor.kind !== 'person' || presentations.length > 0) return undefined;
  return refusal(
    'not_presented',
    `Nobody has been shown ${id} yet.`,
    `Read it with "countersign show ${id}", then answer.`,
  );
}
