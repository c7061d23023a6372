import { whyTooFewApprovers } from '../../../core/decisions/approvers.ts';
import { type Decision, loopItemOf } from '../../../core/decisions/decision.ts';
import { labelOf, showItem } from '../../../core/runs/items.ts';
import { type LoopSummary, mostUrgentFirst } from '../../../core/runs/loop-summary.ts';
import { shortPath } from '../../../core/runs/paths.ts';
import type { RunSummary } from '../../../core/runs/run-summary.ts';
import { count, truncate } from '../../../core/text/words.ts';
import { cut, type Notice, reminderTitle } from './notice.ts';

const MESSAGE_CHARACTERS = 80;

/** One notice for several questions of a run's independent items. */
export function batchNotice({ id, workflow }: RunSummary, decisions: Decision[], loops: LoopSummary[]): Notice {
  const ended = loops.map((loop) => ({ ...loop, items: loop.items.filter(({ error }) => error !== null) }));
  return {
    type: 'decision.opened',
    title: titleOf(workflow, decisions),
    text: cut(`${describeItems(ended)}\n\n${listQuestions(decisions)}`.trim()),
    workflow,
    run: id,
    subject: id,
    decisions: decisions.map((decision) => decision.id),
  };
}

/** A batch's notice as one person gets it. It has only their own questions, and nothing of the other items. */
export function personalWording({ type, workflow }: Notice, theirs: Decision[]): Pick<Notice, 'title' | 'text'> {
  const title = titleOf(workflow ?? '', theirs);
  return { title: type === 'decision.reminded' ? reminderTitle(title) : title, text: cut(listQuestions(theirs)) };
}

function titleOf(workflow: string, decisions: Decision[]): string {
  return `${workflow} needs ${count(decisions.length, 'decision')}`;
}

function listQuestions(decisions: Decision[]): string {
  const questions = decisions.map((decision) =>
    [loopItemOf(decision), decision.message.split('\n')[0]]
      .flatMap((part) => (part ? truncate(part, MESSAGE_CHARACTERS) : []))
      .join(': '),
  );
  const [shortage] = decisions.flatMap((decision) => whyTooFewApprovers(decision) ?? []);
  return [...(shortage ? [shortage] : []), ...questions].join('\n');
}

/** Each loop's summary, and then the values of its items, on one line for each way that they stand. */
export function describeItems(loops: LoopSummary[]): string {
  return loops
    .map(({ path, summary, items }) => {
      const values = new Map<string, string[]>();
      for (const it of mostUrgentFirst(items))
        values.get(labelOf(it))?.push(showItem(it.item)) ?? values.set(labelOf(it), [showItem(it.item)]);
      const lines = [...values].map(([label, shown]) => `${label}: ${shown.join(', ')}`);
      return [`Items of ${shortPath(path)}: ${summary}`, ...lines].join('\n');
    })
    .join('\n\n');
}
