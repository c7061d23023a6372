import type { ReactNode } from 'react';

export function More({ onClick, children }: { onClick: (() => void) | undefined; children?: ReactNode }): ReactNode {
  if (!onClick) return null;
  return (
    <button type="button" className="more" onClick={onClick}>
      {children ?? 'Show more'}
    </button>
  );
}
