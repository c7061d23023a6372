import { answer as giveAnswer, waitingRun } from '../../../app/decisions/answer.ts';
import { lookUp } from '../../../app/lists/lists.ts';
import { decisionView } from '../../../app/views/decision-view.ts';
import { rootHeadline } from '../../../app/views/run-headline.ts';
import { runView } from '../../../app/views/run-view.ts';
import type { Reply } from '../../../core/decisions/answer-rules.ts';
import { describeProgress } from '../../../core/decisions/approvers.ts';
import { type Decision, isOfIndependentItem } from '../../../core/decisions/decision.ts';
import { CountersignError, messageOf, refusal } from '../../../core/errors.ts';
import type { ReplyOptions } from '../arguments/reply.ts';
import { addReplyOptions, readReply } from '../arguments/reply.ts';
import type { Command, Result } from '../command.ts';
import { renderBriefly, renderSummary } from '../render/run-summary.ts';
import { oneLine, safe } from '../render/text.ts';
import type { Session } from '../session.ts';
import { watch } from '../terminal/follow.ts';
import { answerAllWithSameQuestion } from './same-question.ts';

type AnswerCommand = Command<ReplyOptions & { all?: boolean }>;

export const answer: AnswerCommand = {
  usage: 'answer <decision> <option>',
  summary: 'Answer a decision that you have been shown, and continue its run',
  examples: ['answer d-92xq revise --note "Shorter, please"', 'answer d-92xq approve -i orders=A1,A7 -i limit=50'],
  options(parser) {
    addReplyOptions(parser);
    parser.option('--all', 'also answer the same question for other workflows');
  },
  run: (session, [typed = '', option = ''], options) =>
    reply(session, typed, readReply(session, option, options), options.all),
};

export const approve = shorthand('approve');
export const reject = shorthand('reject');

function shorthand(option: string): AnswerCommand {
  return {
    usage: `${option} <decision>`,
    summary: `Answer "${option}"`,
    examples: [`${option} d-92xq`],
    options: addReplyOptions,
    run: (session, [typed = ''], options) => reply(session, typed, readReply(session, option, options)),
  };
}

async function reply(session: Session, typed: string, given: Reply, all = false): Promise<Result> {
  const app = await session.app();
  const { id } = await lookUp(app, typed, 'decision');
  if (all) return answerAllWithSameQuestion(session, id, given);
  const decision = await record(session, id, given);
  session.say(`Recorded "${given.option}" for ${id}.\n`);
  if (decision.status === 'open')
    return {
      json: { ...decisionView(decision), run_status: 'waiting' },
      text: () => oneLine(describeProgress(decision) ?? ''),
    };
  for (const feature of session.features) {
    const result = await feature.afterAnswer?.(session, decision);
    if (result) return result;
  }
  const waiting = waitingRun(decision);
  if (!waiting) return { json: decisionView(decision), text: () => '' };

  // The answer is recorded whatever happens to the run, so nothing from here on changes the exit code.
  await watch(session, waiting, { wait: session.isInteractive ? undefined : false }).catch((error) =>
    session.warn(safe(messageOf(error))),
  );
  const root = await rootHeadline(app, waiting);
  const json = { ...decisionView(decision), run_status: root.status };
  // A view of the whole run costs as much as the batch is long, so it is left for the last answer.
  if (session.json || (isOfIndependentItem(decision) && root.status === 'waiting'))
    return { json, text: () => `\n${renderBriefly(root, session)}` };
  const run = await runView(app, root.id);
  return { json, text: () => `\n${renderSummary(run, session, app.clock.now())}` };
}

/**
 * On a terminal, a decision that the caller has not seen is shown first rather than refused. If the answer needs values
 * and gives none, they are asked for.
 */
async function record(session: Session, id: string, given: Reply): Promise<Decision> {
  const app = await session.app();
  const caller = await session.caller();
  const canAskForValues = !session.json && Object.keys(given.typed ?? {}).length === 0;
  try {
    return await giveAnswer(app, id, given, caller);
  } catch (error) {
    const code = error instanceof CountersignError && error.code;
    if (!session.isInteractive || !(code === 'not_presented' || (code === 'bad_input' && canAskForValues))) throw error;
  }
  const { completeOnTerminal } = await import('../terminal/prompt.ts');
  const completed = await completeOnTerminal(session, id, given, canAskForValues);
  if (completed) return giveAnswer(app, id, completed, caller);
  throw refusal('not_confirmed', `${id} is still open.`);
}
