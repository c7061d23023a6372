import type { ReactNode } from 'react';
import { Icon } from './icon.tsx';
import { lookOf } from './looks.ts';

interface Props {
  status: string;
  /** In place of the status's own word. */
  label?: string;
  /** As a pill, or as the icon with its word kept for screen readers and the tooltip. */
  as?: 'badge' | 'icon';
}

export function Mark({ status, label, as }: Props): ReactNode {
  const look = lookOf(status);
  const word = label ?? look.label;
  return (
    <span className={`${as === 'badge' ? 'badge' : 'mark'} ${look.tone}`} title={as === 'icon' ? word : undefined}>
      <Icon name={look.icon} />
      <span className={as === 'icon' ? 'unseen' : undefined}>{word}</span>
    </span>
  );
}
