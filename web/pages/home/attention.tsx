import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { hasProjectError } from '../../api/queries.ts';
import type { Status } from '../../api/types.ts';
import type { AttentionList } from '../../features/slots.ts';
import { FEATURES } from '../../features.ts';
import { count } from '../../lib/core.ts';
import { ErrorNotice } from '../../ui/feedback/error-notice.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { Skeleton } from '../../ui/feedback/skeleton.tsx';
import { ItemCard } from '../../ui/lists/item-card.tsx';
import { DecisionCard } from '../decision/decision-card.tsx';
import { StartReviewing } from '../decision/inbox/next-button.tsx';
import { isFailing } from './filters.ts';

const ALTERNATIVES = new Intl.ListFormat('en-GB', { type: 'disjunction' });

/** What needs a person, most urgent first. "Nothing needs you" is shown only after every list has loaded. */
export function Attention({ status }: { status: Status }): ReactNode {
  // The list of features never changes, so these hooks are called in the same order on every render.
  const lists = FEATURES.flatMap(({ home }) => home?.useAttention?.(status) ?? []);
  const listedElsewhere = new Set(lists.flatMap(({ decisions }) => decisions ?? []));
  const questions = status.decisions.filter(({ id }) => !listedElsewhere.has(id));
  if (questions.length === 0 && lists.every(({ items }) => items?.length === 0))
    return (
      !hasProjectError(status) && <NothingWaits lists={lists} failing={status.workflows.filter(isFailing).length} />
    );
  return (
    <>
      <DecisionCard title="Waiting for your answer" decisions={questions} aside={<StartReviewing />} />
      <ErrorNotice error={lists.find(({ error }) => error)?.error ?? null} />
      {questions.length === 0 && lists.some(({ isLoading }) => isLoading) && <Skeleton />}
      <div className="tiles">
        {lists.map(({ title, items = [] }) => (
          <ItemCard key={title} title={title}>
            {items}
          </ItemCard>
        ))}
      </div>
    </>
  );
}

function NothingWaits({ lists, failing }: { lists: AttentionList[]; failing: number }): ReactNode {
  const detail = `There is no ${ALTERNATIVES.format(['open decision', ...lists.map(({ noun }) => noun)])}.`;
  if (failing === 0)
    return (
      <Notice tone="good" title="Nothing needs you">
        {detail}
      </Notice>
    );
  const link = (
    <Link href="/?show=failing" replace className="button">
      Show {failing === 1 ? 'it' : 'them'}
    </Link>
  );
  return (
    <Notice tone="warn" title={`${count(failing, 'workflow')} ${failing === 1 ? 'is' : 'are'} failing`} action={link}>
      {detail}
    </Notice>
  );
}
