import type { ReactNode } from 'react';
import { Icon, type IconName } from '../icon.tsx';
import type { Tone } from '../status/status-styles.ts';

const ICONS = { good: 'succeeded', bad: 'failed', warn: 'warning', info: 'info', quiet: 'info' } as const;

interface Props {
  tone: Tone;
  title: ReactNode;
  icon?: IconName;
  /** Makes a screen reader announce the notice as soon as it appears. */
  isAlert?: boolean;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone, title, icon = ICONS[tone], isAlert, action, children }: Props): ReactNode {
  return (
    <div className={`notice ${tone}`} role={isAlert ? 'alert' : undefined}>
      <div className="notice-text">
        <Icon name={icon} />
        <strong>{title}</strong>
        {children && <div className="pre-wrap">{children}</div>}
      </div>
      {action}
    </div>
  );
}
