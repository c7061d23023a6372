import { isSamePerson } from '../../core/access/people.ts';
import { answersOf } from '../../core/decisions/answers.ts';
import { hasAnswered } from '../../core/decisions/approvers.ts';
import {
  type Content,
  contentOf,
  type Decision,
  loopItemOf,
  nameOf,
  renewalOf,
} from '../../core/decisions/decision.ts';
import type { ListedDiff } from '../../core/review/changed-file.ts';
import type { Difference } from '../../core/review/wording.ts';
import { isoTime } from '../../core/time/clock.ts';
import { decisionsBefore, eventsMentioning } from '../../host/store/lists/around-decision.ts';
import type { App } from '../app.ts';
import { type AnswerView, answerView } from '../views/decision-view.ts';
import { listDiff } from './shown-content.ts';

export interface EarlierAnswer extends AnswerView {
  decision: string;
  label: string;
}

/** What has changed since an earlier decision of the same gate. */
export interface SinceView {
  decision: string;
  opened_at: string;
  /** False if the caller saw no earlier version. The comparison is then with the last one that anyone saw. */
  seen_by_caller: boolean;
  /** One entry for each item of `content`. */
  items: { name: string; difference: Difference; diff: ListedDiff | null }[];
}

/** The decisions that the same gate asked before this one, about the same loop item. Oldest first. */
export async function earlierRounds({ store }: App, decision: Decision): Promise<Decision[]> {
  if (decision.kind !== 'checkpoint') return [];
  const closedAt = ({ answer, withdrawal }: Decision): number => answer?.at ?? withdrawal?.at ?? 0;
  const before = (await decisionsBefore(store.db, decision))
    .filter((other) => closedAt(other) <= decision.openedAt)
    .sort((a, b) => closedAt(a) - closedAt(b) || visitOf(a).localeCompare(visitOf(b), 'en', { numeric: true }));
  if (before.length === 0 || loopItemOf(decision) === undefined) return before;

  // Two items can have the same value. An index in a path tells them apart, unless it counts the passes of a repeat.
  const listings = await eventsMentioning(store.db, decision.run, ['"loop.listed"']);
  const loops = new Set(listings.flatMap((event) => (event.type === 'loop.listed' ? event.path : [])));
  const itemsOf = (asked: Decision): string =>
    [...visitOf(asked).matchAll(/\[\d+\]/g)].filter(({ index }) => loops.has(visitOf(asked).slice(0, index))).join();
  return before.filter((other) => itemsOf(other) === itemsOf(decision));
}

function visitOf(decision: Decision): string {
  return renewalOf(decision)?.gate ?? decision.path ?? '';
}

export function earlierAnswers(rounds: Decision[]): EarlierAnswer[] {
  return rounds.flatMap((round) =>
    answersOf(round).map((answer) => ({
      ...answerView(answer),
      decision: round.id,
      label: round.options.find(({ id }) => id === answer.option)?.label ?? answer.option,
    })),
  );
}

/** Compares a decision's content with the last version that `reader` was shown, on any channel. */
export async function changesSince(
  app: App,
  decision: Decision,
  rounds: Decision[],
  { reader, textBytes }: { reader: string | undefined; textBytes: number },
): Promise<SinceView | null> {
  const own = rounds.findLast((round) => reader !== undefined && wasSeenBy(round, reader));
  const baseline = own ?? rounds.findLast(({ presentations, answer }) => presentations.length > 0 || answer);
  const content = contentOf(decision);
  if (!baseline || content.length === 0) return null;
  const { compareContent } = await import('../../runtime/review/compare-content.ts');
  const items: SinceView['items'] = [];
  for (const item of content) {
    const [name, compared] = [nameOf(item), await compareContent(app, counterpartIn(baseline, item), item)];
    if (typeof compared === 'string') items.push({ name, difference: compared, diff: null });
    else items.push({ name, difference: 'changed', diff: listDiff(compared, textBytes / content.length) });
  }
  return { decision: baseline.id, opened_at: isoTime(baseline.openedAt), seen_by_caller: own !== undefined, items };
}

function wasSeenBy(round: Decision, name: string): boolean {
  return hasAnswered(round, name) || round.presentations.some(({ to }) => isSamePerson(to.name, name));
}

export function counterpartIn(earlier: Decision, item: Content): Content | undefined {
  return contentOf(earlier).find((other) => other.type === item.type && nameOf(other) === nameOf(item));
}
