import { randomUUID } from 'node:crypto';
import { type InputRequiredResult, inputRequired, inputResponse } from '@modelcontextprotocol/server';
import type { Presentation } from '../../app/decisions/present.ts';
import type { Actor } from '../../core/journal/actor.ts';
import type { Reply } from '../../core/journal/answer-rules.ts';
import type { Call } from './tool.ts';

const KEY = 'answer';

/** What came back from the client. `decline` is a person's act, and `cancel` may be anyone's. */
export type Elicited = { decision: string } & ({ action: 'accept'; reply: Reply } | { action: 'decline' | 'cancel' });

/** Whoever replies to an elicitation. If a step started this server, that is the step. */
export function respondent({ user }: Call): Actor {
  return user.kind === 'person' ? { ...user, channel: 'elicitation' } : user;
}

/** Has the client put a question to its user. The call is then made again, with the reply. */
export function elicit({ asking }: Call, { id, options }: Presentation, message: string): InputRequiredResult {
  const nonce = randomUUID();
  asking.set(nonce, id);
  const needNotes = options.filter(({ note_required }) => note_required).map((option) => option.id);
  const properties = {
    // No default, so that a form which is only confirmed answers nothing.
    option: { type: 'string' as const, title: 'Your answer', enum: options.map((option) => option.id) },
    note: {
      type: 'string' as const,
      title: 'Your note',
      description: needNotes.length > 0 ? `Needed with: ${needNotes.join(', ')}` : 'If you have one',
    },
  };
  const form = inputRequired.elicit({ message, requestedSchema: { type: 'object', properties, required: ['option'] } });
  return inputRequired({ inputRequests: { [KEY]: form }, requestState: nonce });
}

/** The reply that a call carries. It counts once, for the decision that was asked, and only if this process asked. */
export function elicited({ asking, request }: Call): Elicited | undefined {
  const nonce = request.requestState<string>() ?? '';
  const decision = asking.get(nonce);
  const response = inputResponse(request.inputResponses, KEY);
  if (!decision || response.kind !== 'elicit') return undefined;
  asking.delete(nonce);
  if (response.action !== 'accept') return { decision, action: response.action };
  const { option, note } = response.content ?? {};
  if (typeof option !== 'string') return { decision, action: 'cancel' };
  return { decision, action: 'accept', reply: { option, note: typeof note === 'string' ? note : undefined } };
}
