import type { ReactNode } from 'react';
import { Icon } from '../icon.tsx';
import type { StatusStyles } from './status-styles.ts';
import { styleOf } from './status-styles.ts';

export interface StatusProps {
  status: string;
  /** Replaces the status's default label. */
  label?: string;
  /** `badge` is a pill. `icon` shows the label only in the tooltip and to screen readers. */
  as?: 'badge' | 'icon';
}

export function StatusIndicator({ status, label, as, styles }: StatusProps & { styles?: StatusStyles }): ReactNode {
  const style = styleOf(status, styles);
  const text = label ?? style.label;
  return (
    <span className={`${as === 'badge' ? 'badge' : 'mark'} ${style.tone}`} title={as === 'icon' ? text : undefined}>
      <Icon name={style.icon} />
      <span className={as === 'icon' ? 'visually-hidden' : undefined}>{text}</span>
    </span>
  );
}
