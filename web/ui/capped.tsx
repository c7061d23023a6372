import { type ReactNode, useState } from 'react';
import { formatNumber } from '../lib/format.ts';
import { More } from './more.tsx';

interface Props<T> {
  items: T[];
  step: number;
  children(shown: T[]): ReactNode;
}

/** Draws a long list a part at a time, and says how much is left. */
export function Capped<T>({ items, step, children }: Props<T>): ReactNode {
  const [limit, setLimit] = useState(step);
  const left = items.length - limit;
  return (
    <>
      {children(items.slice(0, limit))}
      <More onClick={left > 0 ? () => setLimit(limit + step) : undefined}>Show more ({formatNumber(left)} left)</More>
    </>
  );
}
