import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ComparedVisit, Measures, StepDiff } from '../../../src/app/diff/views.ts';
import { count, formatDuration, reveal } from '../../lib/core.ts';
import { formatCost } from '../../lib/format.ts';
import { links } from '../../lib/links.ts';
import { Paged } from '../../ui/lists/paged.tsx';
import { type Column, Table } from '../../ui/lists/table.tsx';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';

const LABELS = { same: 'Same', changed: 'Changed', added: 'Only after', removed: 'Only before' };

const COLUMNS: Column<StepDiff>[] = [
  { name: 'Step', kind: 'main', cell: stepName },
  {
    name: 'Change',
    cell: ({ change }) => <span className={change === 'same' ? 'muted' : undefined}>{LABELS[change]}</span>,
  },
  { name: 'Before', cell: ({ before }) => before && <Visit visit={before} /> },
  { name: 'After', cell: ({ after }) => after && <Visit visit={after} /> },
];

export function StepTable({ steps }: { steps: StepDiff[] }): ReactNode {
  return (
    <Paged items={steps} pageSize={100}>
      {(shown) => (
        <Table label="Steps" columns={COLUMNS} rows={shown} keyOf={({ change, path }) => `${change} ${path}`} />
      )}
    </Paged>
  );
}

export function stepName({ path, item }: StepDiff): string {
  return reveal(item ? `${path} ${item}` : path);
}

export function describeMeasures({ duration_ms, cost_usd, tokens }: Measures): string {
  const used = cost_usd === null ? tokens !== null && count(tokens, 'token') : formatCost(cost_usd);
  return [duration_ms === null ? 'not ended' : formatDuration(duration_ms), used].filter(Boolean).join(' · ');
}

function Visit({ visit }: { visit: ComparedVisit }): ReactNode {
  return (
    <Link href={links.run(visit.run, { step: visit.path })}>
      <StatusIndicator as="icon" status={visit.status} /> {describeMeasures(visit)}
    </Link>
  );
}
