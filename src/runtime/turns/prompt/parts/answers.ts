import { describeActor } from '../../../../core/access/actor.ts';
import type { Answer } from '../../../../core/decisions/answers.ts';
import type { Decision } from '../../../../core/decisions/decision.ts';
import { loopItemOf } from '../../../../core/decisions/decision.ts';
import { fenced, fill } from '../../../../core/text/fill.ts';
import { isoTime } from '../../../../core/time/clock.ts';
import { retractedIds } from '../../../../host/store/records/memory.ts';
import type { PromptPart } from '../../kind.ts';
import { reserveAnswers } from '../../memory/request-answers.ts';
import requestsSection from '../templates/requests.md?raw';
import yieldedSection from '../templates/yielded.md?raw';
import { feedbackOf } from './feedback.ts';

/** The answers to what this step asked in earlier runs. */
export const requestAnswers: PromptPart = async ({ runtime, origin }) => {
  const answered = await reserveAnswers(runtime, origin);
  return answered.length > 0 ? fill(requestsSection, { answers: answered.map(exchange).join('\n\n') }) : undefined;
};

/** The answers to what this visit's earlier turns stopped to ask. */
export const yieldAnswers: PromptPart = async ({ runtime, run, visit, origin }) => {
  const asked = visit.own.attempts.flatMap(({ result }) => run.state.decisions.get(result?.question?.id ?? '') ?? []);
  if (asked.length === 0) return undefined;
  const retracted = await retractedIds(runtime.store.db, origin.workflow);
  const answered = asked.filter(({ id, answer }) => answer && !retracted.has(id));
  return answered.length > 0 ? fill(yieldedSection, { answers: answered.map(exchange).join('\n\n') }) : undefined;
};

function exchange(decision: Decision): string {
  const { id, message, options, answer } = decision;
  const item = loopItemOf(decision);
  const { option, by, at } = answer as Answer;
  const label = options.find((choice) => choice.id === option)?.label ?? option;
  const chosen = `"${option}"${label === option ? '' : ` (${label})`}`;
  return [
    `The question (${id}${item ? `, for the item ${item}` : ''}):\n\n${fenced(message)}`,
    `At ${isoTime(at)}, ${describeActor(by)} answered ${chosen}${feedbackOf(answer as Answer)}`,
  ].join('\n\n');
}
