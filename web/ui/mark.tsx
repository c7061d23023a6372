import type { ReactNode } from 'react';
import { Icon } from './icon.tsx';
import type { StatusStyles } from './looks.ts';
import { lookOf } from './looks.ts';

export interface StatusProps {
  status: string;
  /** Replaces the status's default label. */
  label?: string;
  /** `badge` is a pill. `icon` shows the label only in the tooltip and to screen readers. */
  as?: 'badge' | 'icon';
}

export function Mark({ status, label, as, styles }: StatusProps & { styles?: StatusStyles }): ReactNode {
  const look = lookOf(status, styles);
  const word = label ?? look.label;
  return (
    <span className={`${as === 'badge' ? 'badge' : 'mark'} ${look.tone}`} title={as === 'icon' ? word : undefined}>
      <Icon name={look.icon} />
      <span className={as === 'icon' ? 'unseen' : undefined}>{word}</span>
    </span>
  );
}
