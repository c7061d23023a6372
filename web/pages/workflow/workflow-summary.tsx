import type { ReactNode } from 'react';
import type { WorkflowStatus } from '../../api/types.ts';
import { FEATURES } from '../../features.ts';
import { Figures } from '../../ui/layout/figures.tsx';

export function WorkflowSummary({ row }: { row: WorkflowStatus }): ReactNode {
  const figures = FEATURES.flatMap(({ workflow }) => workflow?.figures?.(row) ?? []);
  return <Figures figures={figures} />;
}
