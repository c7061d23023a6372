import { type ReactNode, useState } from 'react';
import { formatNumber } from '../../lib/format.ts';
import { ShowMoreButton } from '../controls/show-more-button.tsx';

interface Props<T> {
  items: T[];
  pageSize: number;
  children(shown: T[]): ReactNode;
}

/** Renders a long list one page at a time, with a button that shows the next page. */
export function Paged<T>({ items, pageSize, children }: Props<T>): ReactNode {
  const [limit, setLimit] = useState(pageSize);
  const left = items.length - limit;
  return (
    <>
      {children(items.slice(0, limit))}
      <ShowMoreButton onClick={left > 0 ? () => setLimit(limit + pageSize) : undefined}>
        Show more ({formatNumber(left)} left)
      </ShowMoreButton>
    </>
  );
}
