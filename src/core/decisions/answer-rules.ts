import { type Actor, describeActor, type Viewer } from '../access/actor.ts';
import {
  howToTrustChannel,
  isOutsideAgent,
  isPerson,
  STEP_CHANNEL,
  whereIsAPerson,
  whyNoPerson,
} from '../access/permissions.ts';
import { CountersignError, refusal } from '../errors.ts';
import type { JsonObject } from '../json/json.ts';
import { LIMITS } from '../limits.ts';
import type { GivenComment } from '../review/comments.ts';
import { formatBytes, suggest } from '../text/words.ts';
import { isoTime } from '../time/clock.ts';
import { ANY_MCP_CALLER } from '../turns/attached-turn.ts';
import { firstApproval } from './answers.ts';
import { needsPeople, whyNotApprover, whyNotNamed } from './approvers.ts';
import type { Decision, Presentation } from './decision.ts';

export interface Reply {
  option: string;
  note?: string | undefined;
  comments?: GivenComment[] | undefined;
  /** Values for the gate's inputs. */
  inputs?: JsonObject | undefined;
  /** Values as they were typed, to be read as their inputs' types. An input may be given more than once. */
  typed?: Record<string, string[]> | undefined;
  /** The whole of the gate's editable text, as the person wants it. */
  text?: string | undefined;
  /** For a gate with `signed`. The feature that checks signatures knows its form. */
  signature?: JsonObject | undefined;
}

/** The error for a decision that is already answered or withdrawn. It says who answered, and when. */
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
  // Someone who is not named is told that first, because changing to another channel would not help them.
  const unnamed = actor.channel === STEP_CHANNEL ? undefined : whyNotNamed(decision, actor.name);
  return unnamed ?? whyWrongKind(decision, actor, personChannels) ?? whyNotApprover(decision, actor);
}

function whyWrongKind(
  decision: Decision,
  actor: Actor,
  personChannels: readonly string[],
): CountersignError | undefined {
  const { id, answerBy } = decision;
  const authors = 'authors' in decision ? decision.authors : [];
  if (actor.channel === STEP_CHANNEL)
    return refusal('from_step', `A step cannot answer ${id}.`, 'A person answers it, from outside the run.');
  if (actor.kind === 'agent' || actor.kind === 'program') {
    if (!answerBy.includes(actor.kind)) return notAdmitted(decision, actor, personChannels);
    const isAuthor = authors.includes(actor.name) || (isOutsideAgent(actor) && authors.includes(ANY_MCP_CALLER));
    return actor.kind === 'agent' && isAuthor
      ? refusal(
          'own_work',
          `${actor.name} had a hand in what ${id} reviews, so it cannot answer.`,
          'Ask a person, or another agent.',
        )
      : undefined;
  }
  if (!isPerson(actor, personChannels)) {
    const hint = whereIsAPerson(actor, personChannels);
    return refusal('channel', `An answer through "${actor.channel}" does not count as a person's.`, hint);
  }
  return answerBy.includes('person') ? undefined : notAdmitted(decision, actor, personChannels);
}

function notAdmitted(decision: Decision, actor: Actor, channels: readonly string[]): CountersignError {
  const { id, kind, answerBy } = decision;
  const admitted = answerBy.map((who) => (who === 'agent' ? 'an agent' : `a ${who}`)).join(' or ');
  const message = `Only ${admitted} may answer ${id}.${whyNoPerson(actor)}`;
  const addToGate = `add "${actor.kind}" to the gate's answer_by`;
  if (!answerBy.includes('person')) {
    const code = answerBy.includes('agent') ? 'agent_required' : 'program_required';
    return refusal(code, message, `To admit this caller in later runs, ${addToGate}.`);
  }
  const hints = [
    whereIsAPerson(actor, channels),
    `They start with "countersign show ${id}".`,
    kind === 'checkpoint' &&
      !needsPeople(decision) &&
      `To admit this caller in later runs, ${addToGate}; its answer is never a consent.`,
    howToTrustChannel(actor),
  ];
  return refusal(actor.kind === 'program' ? 'channel' : 'person_required', message, hints.filter(Boolean).join(' '));
}

/**
 * Accepts an option's label in place of its id. The ids of an agent's options are generated ("Use Postgres" becomes
 * `use-postgres`), so people often type the label.
 */
export function resolveOption({ options }: Decision, typed: string): string {
  if (options.some(({ id }) => id === typed)) return typed;
  const [only, other] = options.filter(({ label }) => label === typed);
  return only && !other ? only.id : typed;
}

export function whyInvalid({ id, options }: Decision, { option, note = '' }: Reply): CountersignError | undefined {
  const choice = options.find((candidate) => candidate.id === option);
  const ids = options.map((known) => known.id);
  if (!choice) return invalid('unknown_option', `${id} has no option "${option}".`, suggest(option, ids));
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

function presentationsTo({ presentations, programReads = [] }: Decision, viewer: Viewer): Presentation[] {
  return [...presentations, ...programReads].filter(
    ({ to, via }) =>
      to.kind === viewer.kind && to.name === viewer.name && to.channel === viewer.channel && via === viewer.via,
  );
}

export function wasShownTo(decision: Decision, viewer: Viewer): boolean {
  return presentationsTo(decision, viewer).length > 0;
}

/** Whether a viewer has been shown all that there is to see now, including what a first approver filled in or corrected. */
export function hasSeenLatest(decision: Decision, viewer: Viewer): boolean {
  const { inputs, correction } = firstApproval(decision) ?? {};
  return presentationsTo(decision, viewer).some(({ withApproval }) => withApproval || !(inputs || correction));
}

/**
 * A person or a program may answer only a decision that was shown to that same caller. An agent is exempt, because it
 * reads content through many tools that record nothing.
 */
export function whyNotShown(decision: Decision, viewer: Viewer): CountersignError | undefined {
  if (viewer.kind === 'agent' || wasShownTo(decision, viewer)) return undefined;
  const { id } = decision;
  return refusal(
    'not_presented',
    `You have not been shown ${id} here yet.`,
    `Read it with "countersign show ${id}", then answer.`,
  );
}
