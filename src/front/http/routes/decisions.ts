import * as z from 'zod/mini';
import { answer } from '../../../app/decisions/answer.ts';
import { decisionsWithSameQuestion } from '../../../app/decisions/answer-same-question.ts';
import { awaitSuccessor, successorOf, withdrawIfChanged } from '../../../app/decisions/ask-again.ts';
import { type Presentation, present } from '../../../app/decisions/present.ts';
import { lookUp } from '../../../app/lists/lists.ts';
import { decisionPage } from '../../../app/lists/pages.ts';
import { decisionView } from '../../../app/views/decision-view.ts';
import type { Viewer } from '../../../core/access/actor.ts';
import { type Reply, wasShownTo, whyNotAllowed } from '../../../core/decisions/answer-rules.ts';
import { hasAnswered } from '../../../core/decisions/approvers.ts';
import { mapValues } from '../../../core/json/json.ts';
import { anyValue, optional, required, text } from '../../../core/yaml/fields.ts';
import { readDecision } from '../../../runtime/decisions/record.ts';
import { personChannels } from '../../../runtime/settings.ts';
import { checks, earlierAnswers, givenComment, shownFile, since } from '../api/review-schemas.ts';
import { type Call, paged, route } from '../api/route.ts';
import {
  DECISION_STATUSES,
  decision,
  masked,
  maybe,
  named,
  note,
  PAGING,
  string,
  withLimit,
  workflowFilter,
} from '../api/schemas.ts';

export interface ShownDecision extends Presentation {
  /** Whether this browser or token has been shown it. `presented` is about any person. */
  presented_to_caller: boolean;
  caller_refusal: string | null;
  caller_answered: boolean;
  /** If it was withdrawn, the decision that asks the same again. */
  successor: string | null;
}

const shown = named(
  'Presentation',
  z.extend(decision, {
    content: z.array(
      z.object({ type: string, name: string, hash: string, author: maybe, masked, files: z.array(shownFile) }),
    ),
    earlier_answers: earlierAnswers,
    since,
    checks,
    changed: required(maybe, 'What has changed since the question was asked. It then takes no answer.'),
    draft: required(
      z.nullable(z.object({ name: string, original: string, corrected: maybe, corrected_by: maybe })),
      'The text that a person may correct.',
    ),
    sign_at: required(maybe, 'The page at which to answer, if the answer must be signed with a passkey.'),
    caller_refusal: required(maybe, 'Why the caller may not answer it, if they may not.'),
    caller_answered: required(z.boolean(), 'Whether the caller has already answered it.'),
    presented_to_caller: required(z.boolean(), 'Whether it is on record as shown to this browser or token.'),
    successor: required(maybe, 'If it was withdrawn, the decision that asks the same again.'),
  }),
);

const mine = optional(
  z.boolean(),
  'Only open ones that wait for the caller, and closed ones that the caller answered.',
);

export const answerBody = z.strictObject({
  option: required(text, 'The id of one of its options.'),
  note,
  comments: optional(z.array(givenComment), 'Comments on lines of the content. An agent that revises it gets them.'),
  inputs: optional(z.record(string, anyValue), 'Values for its `fields`, by name.'),
  typed_inputs: optional(z.record(string, string), 'The same as text, read as `--input` reads it.'),
  text: optional(string, 'The whole of its `draft`, as you correct it.'),
});

export function replyOf({ typed_inputs: typed, ...body }: z.output<typeof answerBody>): Reply {
  return { ...body, note: body.note ?? undefined, ...(typed && { typed: mapValues(typed, (text) => [text]) }) };
}

export async function decisionOf({ app, param }: Call): Promise<string> {
  return (await lookUp(app, param('decision'), 'decision')).id;
}

/** Two browsers or tokens can have the same name, so a viewer also carries the id of its session or token. */
export function viewerOf({ by, credential }: Call): Viewer {
  return { ...by, via: credential.channel === 'web' ? credential.session : credential.token.id };
}

/** If `to` is given, the decision is recorded as shown to that viewer. */
async function show(call: Call, id: string, to?: Viewer): Promise<ShownDecision> {
  const { app } = call;
  const presentation = await present(app, id, to, { reader: call.by.name });
  const decision = await readDecision(app.store, id);
  return {
    ...presentation,
    presented_to_caller: wasShownTo(decision, viewerOf(call)),
    caller_refusal: whyNotAllowed(decision, call.by, personChannels(app))?.message ?? null,
    caller_answered: hasAnswered(decision, call.by.name),
    successor: await successorOf(app, id),
  };
}

export const DECISION_ROUTES = [
  route({
    id: 'listDecisions',
    method: 'GET',
    path: '/api/decisions',
    summary: 'Open decisions, most urgent first; or others, newest first',
    query: z.strictObject({
      workflow: workflowFilter,
      status: optional(z.array(z.enum(DECISION_STATUSES)), 'Those with one of these statuses. The default is open.'),
      mine,
      ...PAGING,
    }),
    returns: z.array(decision),
    handle: async ({ c, app, query, by }) =>
      paged(c, await decisionPage(app, withLimit(query), query.mine ? by.name : undefined)),
  }),
  route({
    id: 'listInbox',
    method: 'GET',
    path: '/api/inbox',
    summary: 'Open decisions, as "inbox" lists them',
    query: z.strictObject({ workflow: workflowFilter, mine, ...PAGING }),
    returns: z.array(decision),
    handle: async ({ c, app, query, by }) =>
      paged(c, await decisionPage(app, withLimit(query), query.mine ? by.name : undefined)),
  }),
  route({
    id: 'getDecision',
    method: 'GET',
    path: '/api/decisions/:decision',
    summary: 'A decision with the content under review',
    description: 'This does not count as showing it to a person.',
    returns: shown,
    handle: async (call) => show(call, await decisionOf(call)),
  }),
  route({
    id: 'presentDecision',
    method: 'POST',
    path: '/api/decisions/:decision/present',
    scopes: ['answer'],
    summary: 'Get a decision, and record that the caller was shown it',
    description:
      'A decision takes an answer only from a browser or token that it was shown to. If its content has changed, nothing is recorded.',
    returns: shown,
    handle: async (call) => show(call, await decisionOf(call), viewerOf(call)),
  }),
  route({
    id: 'answerDecision',
    method: 'POST',
    path: '/api/decisions/:decision/answer',
    scopes: ['answer'],
    summary: 'Answer a decision that the caller has been shown',
    description: 'Once it has all the approvals that it needs, a worker continues its run.',
    body: z.extend(answerBody, {
      signature: optional(z.record(string, anyValue), 'At a signed gate: `{nonce, assertion}`, for its challenge.'),
    }),
    returns: decision,
    async handle(call) {
      const { site, app, body } = call;
      const reply = replyOf(body);
      return decisionView(await answer(app, await decisionOf(call), reply, viewerOf(call)).finally(site.nudge));
    },
  }),
  route({
    id: 'askAgain',
    method: 'POST',
    path: '/api/decisions/:decision/ask-again',
    scopes: ['answer'],
    summary: 'Withdraw a decision whose content has changed, so that it is asked again',
    description:
      'Any other decision is left as it is. If the run needs more than a few seconds to ask again, `successor` is still null: read the decision again later.',
    returns: shown,
    async handle(call) {
      const { site, app } = call;
      const id = await decisionOf(call);
      if (await withdrawIfChanged(app, id).finally(site.nudge)) await awaitSuccessor(app, id);
      return show(call, id);
    },
  }),
  route({
    id: 'listAlikeDecisions',
    method: 'GET',
    path: '/api/decisions/:decision/alike',
    summary: 'The ids of the open decisions that ask this question, across workflows',
    returns: z.array(string),
    handle: async (call) => decisionsWithSameQuestion(call.app, await decisionOf(call)),
  }),
];
