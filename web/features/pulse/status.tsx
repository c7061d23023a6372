import type { ReactNode } from 'react';
import type { StatusProps } from '../../ui/status/status-indicator.tsx';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';
import type { StatusStyles } from '../../ui/status/status-styles.ts';

export const PULSE_STYLES: StatusStyles = {
  high: ['bad', 'warning'],
  low: ['quiet', 'info'],
  acknowledged: ['info', 'person'],
  awaiting_run: ['info', 'clock'],
  dismissed: ['quiet', 'cancelled'],
  resolved: ['good', 'succeeded'],

  yes: ['good', 'check'],
  no: ['bad', 'close'],
  doubtful: ['warn', 'warning'],
  unknown: ['quiet', 'pending'],

  applied: ['good', 'succeeded'],
  passed: ['good', 'check'],
  working: ['info', 'running'],
  proposed: ['warn', 'waiting'],
  approved: ['good', 'clock', 'Approved: live before the next run'],
  rejected: ['quiet', 'cancelled'],
  stale: ['warn', 'warning'],
  rolled_back: ['quiet', 'goto'],
  inconclusive: ['warn', 'warning'],
};

/** The status of a finding, a verdict or a repair. */
export function PulseStatus(props: StatusProps): ReactNode {
  return <StatusIndicator {...props} styles={PULSE_STYLES} />;
}
