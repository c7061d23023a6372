import type { ReactNode } from 'react';

export function Legend(): ReactNode {
  return (
    <small className="legend">
      <span>
        <span className="quiet">◆</span> code changed
      </span>
      <span>
        <span className="warn">▼</span> finding opened
      </span>
      <span>
        <span className="bad">✕</span> run failed
      </span>
    </small>
  );
}
