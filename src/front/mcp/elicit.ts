import { randomUUID } from 'node:crypto';
import { type InputRequiredResult, inputRequired, inputResponse } from '@modelcontextprotocol/server';
import type { Presentation } from '../../app/decisions/present.ts';
import type { Reply } from '../../core/decisions/answer-rules.ts';
import { formFields, readFormFields } from './form-fields.ts';
import type { Call } from './tool.ts';

const KEY = 'answer';

/** The client's response to an elicitation. Without a `reply`, there is no evidence that a person saw the question. */
export interface Elicited {
  decision: string;
  reply?: Reply;
  /** How many answers the dialog showed. */
  answers: number;
}

/** Asks the client to show a question to its user. The client then repeats the call, with the reply. */
export function elicit(
  { asking }: Call,
  question: Presentation,
  message: string,
  earlier?: Reply,
): InputRequiredResult {
  const { options } = question;
  const nonce = randomUUID();
  const offered = options.map((option) => option.id);
  asking.set(nonce, question);
  const needNotes = options.filter(({ note_required }) => note_required).map((option) => option.id);
  const properties = {
    // There is no default, so that submitting the form untouched answers nothing.
    option: { type: 'string' as const, title: 'Your answer', enum: offered },
    ...formFields(question, earlier),
    note: {
      ...(earlier?.note && { default: earlier.note }),
      type: 'string' as const,
      title: 'Your note',
      description: needNotes.length > 0 ? `Needed with: ${needNotes.join(', ')}` : 'If you have one',
    },
  };
  const form = inputRequired.elicit({ message, requestedSchema: { type: 'object', properties, required: ['option'] } });
  return inputRequired({ inputRequests: { [KEY]: form }, requestState: nonce });
}

/**
 * The user's reply in a call. It is accepted once, for the decision that was asked, and only if this process asked it.
 */
export function elicited({ asking, request }: Call): Elicited | undefined {
  const nonce = request.requestState<string>() ?? '';
  const asked = asking.get(nonce);
  const response = inputResponse(request.inputResponses, KEY);
  if (!asked || response.kind !== 'elicit') return undefined;
  asking.delete(nonce);
  const shown = { decision: asked.id, answers: asked.answers.length };
  const content = (response.action === 'accept' && response.content) || {};
  const { option, note } = content;
  // An unattended client may decline by itself, or accept with an empty or made-up form.
  if (typeof option !== 'string' || !asked.options.some(({ id }) => id === option)) return shown;
  return {
    ...shown,
    reply: { option, note: typeof note === 'string' ? note : undefined, ...readFormFields(asked, content) },
  };
}
