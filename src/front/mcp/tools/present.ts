import * as z from 'zod/mini';
import { CONTENT_CHANGED, recordAnswer } from '../../../app/decisions/answer.ts';
import { withdrawIfChanged } from '../../../app/decisions/ask-again.ts';
import { type Presentation, present } from '../../../app/decisions/present.ts';
import { inbox } from '../../../app/lists/lists.ts';
import { type Reply, whyNotAllowed } from '../../../core/decisions/answer-rules.ts';
import { firstApproval } from '../../../core/decisions/answers.ts';
import { CountersignError } from '../../../core/errors.ts';
import { LIMITS } from '../../../core/limits.ts';
import { recordPresentation } from '../../../runtime/decisions/answer.ts';
import { consoleLink } from '../../../runtime/decisions/link.ts';
import { readDecision } from '../../../runtime/decisions/record.ts';
import { elicit, elicited } from '../elicit.ts';
import { afterAnswer, continueAndReport } from '../run-report.ts';
import { type Call, mcpTool } from '../tool.ts';
import { decisionToShow, WHICH } from '../which-checkpoint.ts';

export const presentCheckpoint = mcpTool({
  name: 'present_checkpoint',
  description:
    'Asks the person, through your client, and records their reply. If it cannot, it gives the question, its content, and the command that the person must run themselves.',
  input: z.strictObject(WHICH),
  async call(which, call) {
    const response = elicited(call);
    if (!response) return ask(call, await decisionToShow(call, which));
    const { decision, reply, answers } = response;
    if (!reply) return describe(call, await present(call.app, decision), 'The client brought no answer from a person.');
    const now = await readDecision(call.app.store, decision);
    if (now.status === 'open' && answers === 0 && firstApproval(now))
      return ask(call, decision, 'Someone approved this while the dialog was open. Read it again.', reply);
    await recordPresentation(call.app, decision, call.user);
    return recordReply(call, decision, reply);
  },
});

/** `preface` says why the person is asked once more, and `earlier` is what they had filled in. */
async function ask(call: Call, id: string, preface?: string, earlier?: Reply): Promise<object> {
  const { app, host, canElicit, shown } = call;
  const question = await present(app, id, undefined, { reader: call.user.name });
  if (question.changed) {
    await withdrawIfChanged(app, id);
    return askAgain(call, question);
  }
  if (question.status !== 'open') return afterAnswer(call, id);
  if (question.run) shown.set(question.run, id);

  const notAllowed = whyNotAllowed(await readDecision(app.store, id), call.user, app.settings().personChannels);
  if (notAllowed) return describe(call, question, `The person was not asked. ${notAllowed.message}`);
  if (question.sign_at)
    return describe(call, question, 'The person was not asked: they must sign with a passkey, at the link.');
  if (!canElicit) return describe(call, question, 'The person was not asked: this client cannot elicit.');
  const message = host.render(question, app.clock.now());
  if (Buffer.byteLength(message) > LIMITS.presentedBytes)
    return describe(call, question, 'The person was not asked: the content is too long for a dialog.');
  return elicit(call, question, preface ? `${preface}\n\n${message}` : message, earlier);
}

async function recordReply(call: Call, id: string, reply: Reply): Promise<object> {
  try {
    await recordAnswer(call.app, id, reply, call.user);
  } catch (error) {
    if (!(error instanceof CountersignError)) throw error;
    if (error.code === CONTENT_CHANGED) return askAgain(call, await present(call.app, id), error.message);
    if (error.kind === 'usage' || error.code === 'answers_differ') return ask(call, id, error.message, reply);
    throw error;
  }
  return afterAnswer(call, id);
}

async function askAgain(call: Call, { id, run, path }: Presentation, preface?: string): Promise<object> {
  if (run) await continueAndReport(call, run);
  const fresh = (await inbox(call.app)).find((open) => open.run === run && open.path === path);
  return fresh ? ask(call, fresh.id, preface) : afterAnswer(call, id);
}

/**
 * The question, and the ways in which it can still be answered. Returning it to the caller does not count as showing it
 * to a person.
 */
async function describe({ app, host, by }: Call, question: Presentation, why: string): Promise<object> {
  const { id, options } = question;
  const { content, since } = await present(app, id, undefined, { textBytes: LIMITS.presentedBytes });
  const command = host.command('show', id);
  const mayAnswer = !whyNotAllowed(await readDecision(app.store, id), by, app.settings().personChannels);
  return {
    checkpoint_handle: id,
    ...question,
    content: shortened(content),
    since,
    command,
    answer_command: question.sign_at
      ? null
      : `${host.command('answer', id)} ${options.map((option) => option.id).join('|')}`,
    link: question.sign_at ?? consoleLink(app, `/decisions/${id}`) ?? null,
    next: [
      why,
      'Give them the commands or the link, to use themselves; do not run or open these for them.',
      'Call resume_checkpoint when they have answered.',
      mayAnswer && 'Or, as this checkpoint admits you, judge the content yourself and call respond_checkpoint.',
    ]
      .filter(Boolean)
      .join(' '),
  };
}

/** A presentation includes each value whole, since no file has the rest of it. */
function shortened(content: Presentation['content']): Presentation['content'] {
  return content.map((item) => ({
    ...item,
    files: item.files.map((file) => {
      const text = file.path === null ? (file.text?.slice(0, LIMITS.presentedBytes) ?? null) : file.text;
      return { ...file, text, truncated: file.truncated || text !== file.text };
    }),
  }));
}
