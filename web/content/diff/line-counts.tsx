import type { ReactNode } from 'react';

export function LineCounts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="line-counts">
      <span className={added > 0 ? 'good' : 'quiet'}>+{added.toLocaleString('en')}</span>{' '}
      <span className={removed > 0 ? 'bad' : 'quiet'}>−{removed.toLocaleString('en')}</span>
    </span>
  );
}
