import type { ReactNode } from 'react';

export function ShowMoreButton({
  onClick,
  children,
}: {
  onClick: (() => void) | undefined;
  children?: ReactNode;
}): ReactNode {
  if (!onClick) return null;
  return (
    <button type="button" className="more" onClick={onClick}>
      {children ?? 'Show more'}
    </button>
  );
}
