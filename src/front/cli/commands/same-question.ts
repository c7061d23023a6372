import { answerSameQuestion, decisionsWithSameQuestion } from '../../../app/decisions/answer-same-question.ts';
import { type Presentation, present } from '../../../app/decisions/present.ts';
import type { Reply } from '../../../core/decisions/answer-rules.ts';
import { EXIT, type Result } from '../command.ts';
import { renderPresentation } from '../render/decision.ts';
import { lines, oneLine, paragraphs } from '../render/text.ts';
import type { Session } from '../session.ts';
import { page } from '../terminal/pager.ts';

/** `show --all`: a decision, and each open one that asks the same about another workflow. */
export async function showSameQuestion(session: Session, id: string): Promise<Result> {
  const app = await session.app();
  const caller = await session.caller();
  const shown: Presentation[] = [];
  for (const each of await decisionsWithSameQuestion(app, id)) shown.push(await present(app, each, caller));
  if (!session.json)
    await page(session, paragraphs(...shown.map((one) => renderPresentation(one, session, app.clock.now()))));
  const options = shown.find(({ status }) => status === 'open')?.options;
  const how = options && `\n${session.style.dim('Answer them all:')} ${session.answerCommand(id, options, '--all')}`;
  return { json: shown, text: () => how ?? '' };
}

/** `answer --all`. */
export async function answerAllWithSameQuestion(session: Session, id: string, reply: Reply): Promise<Result> {
  const answers = await answerSameQuestion(await session.app(), id, reply, await session.caller());
  const unanswered = answers.refused.filter(({ code }) => code !== 'already_decided');
  const text = (): string =>
    lines(
      ...answers.answered.map((each) => `Recorded "${reply.option}" for ${each.id} (${oneLine(each.workflow)}).`),
      ...answers.refused.map(({ workflow, message }) => session.style.red(`${oneLine(workflow)}: ${oneLine(message)}`)),
      unanswered.length > 0 && `Read them all with: ${session.command('show', id, '--all')}`,
    );
  return {
    json: answers,
    text,
    exit: unanswered.length > 0 || answers.answered.length === 0 ? EXIT.refused : EXIT.done,
  };
}
