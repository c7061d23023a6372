import type { ReactNode } from 'react';
import { Icon, type IconName } from './icon.tsx';
import type { Tone } from './looks.ts';

const ICONS = { good: 'succeeded', bad: 'failed', warn: 'warning', info: 'info', quiet: 'info' } as const;

interface Props {
  tone: Tone;
  title: string;
  icon?: IconName;
  /** It has just happened, so a screen reader says it at once. */
  isNews?: boolean;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone, title, icon = ICONS[tone], isNews, action, children }: Props): ReactNode {
  return (
    <div className={`notice ${tone}`} role={isNews ? 'alert' : undefined}>
      <div className="notice-text">
        <Icon name={icon} />
        <strong>{title}</strong>
        {children && <div className="written">{children}</div>}
      </div>
      {action}
    </div>
  );
}
