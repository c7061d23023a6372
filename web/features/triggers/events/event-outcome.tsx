import type { ReactNode } from 'react';
import { StatusIndicator } from '../../../ui/status/status-indicator.tsx';
import type { EventView } from '../types.ts';

/** Each outcome borrows the colour and the icon of a run's status. */
export const OUTCOMES: Record<EventView['outcome'], { label: string; status: string }> = {
  started: { label: 'Started', status: 'succeeded' },
  repeat: { label: 'Repeat', status: 'skipped' },
  passed_over: { label: 'Passed over', status: 'skipped' },
  paused: { label: 'Paused', status: 'waiting' },
  refused: { label: 'Refused', status: 'failed' },
};

export function EventOutcome({ outcome, isBadge }: { outcome: EventView['outcome']; isBadge?: true }): ReactNode {
  return <StatusIndicator {...OUTCOMES[outcome]} {...(isBadge && { as: 'badge' })} />;
}
