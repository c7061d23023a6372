import type { ReactNode } from 'react';
import type { StatusProps } from '../../ui/status/status-indicator.tsx';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';
import type { StatusStyles } from '../../ui/status/status-styles.ts';
import type { UpgradeStatusView } from './types.ts';

const UPGRADE_STYLES: StatusStyles = {
  current: ['good', 'succeeded'],
  applied: ['good', 'succeeded'],
  verified: ['good', 'succeeded'],
  passed: ['good', 'check'],
  owes: ['info', 'clock'],
  owed: ['quiet', 'pending'],
  upgrading: ['info', 'running'],
  deferred: ['quiet', 'clock'],
  draft: ['quiet', 'pending', 'Draft pending'],
  off_ladder: ['quiet', 'cancelled', 'Not on the ladder'],
  on_old: ['warn', 'warning', 'On its old contract'],
  declined: ['warn', 'blocked'],
  stuck: ['bad', 'blocked'],
  no_path: ['bad', 'blocked'],
  unreadable: ['bad', 'failed'],
};

/** The status of a workflow on the ladder, or the result of an attempt to upgrade it. */
export function UpgradeStatus(props: StatusProps): ReactNode {
  return <StatusIndicator {...props} styles={UPGRADE_STYLES} />;
}

/** A workflow's status on the ladder. For a blocked one, it says what became of the upgrade. */
export function WorkflowUpgradeStatus({
  row: { status, stuck },
  as,
}: {
  row: Pick<UpgradeStatusView, 'status' | 'stuck'>;
  as?: 'badge';
}): ReactNode {
  return <UpgradeStatus status={status === 'blocked' && stuck ? stuck.result : status} as={as} />;
}
