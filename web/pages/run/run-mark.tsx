import type { ReactNode } from 'react';
import type { RunView } from '../../api/types.ts';
import { Mark } from '../../ui/mark.tsx';

export function RunMark({ run, as }: { run: Pick<RunView, 'status' | 'stalled'>; as?: 'badge' }): ReactNode {
  return <Mark status={run.stalled ? 'stalled' : run.status} as={as} />;
}
