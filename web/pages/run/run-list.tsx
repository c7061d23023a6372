import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { withQuery } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import type { ListedRun } from '../../api/types.ts';
import { to } from '../../lib/links.ts';
import { Elapsed } from '../../ui/elapsed.tsx';
import { Empty } from '../../ui/empty.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { More } from '../../ui/more.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { RunMark } from './run-mark.tsx';

const columnsOf = (isOfOneWorkflow: boolean): Column<ListedRun>[] => [
  {
    name: 'Run',
    kind: 'main',
    cell: ({ id, workflow, error }) => (
      <div className="lines">
        <Link href={to.run(id)} className="name clip">
          {isOfOneWorkflow ? (
            id
          ) : (
            <>
              {workflow} <code className="muted wide">{id}</code>
            </>
          )}
        </Link>
        {error && <small className="clip">{error}</small>}
      </div>
    ),
  },
  { name: 'Status', cell: (run) => <RunMark run={run} /> },
  {
    name: 'Started by',
    kind: 'wide',
    cell: ({ trigger, started_by: by }) => (by?.kind === 'person' || by?.kind === 'agent' ? by.name : trigger),
  },
  { name: 'Started', cell: ({ created_at }) => <Time at={created_at} /> },
  { name: 'Duration', kind: 'wide number', cell: (run) => <Elapsed from={run.created_at} to={run.finished_at} /> },
];

export function RunList({ workflow, status }: { workflow?: string; status?: string }): ReactNode {
  const url = withQuery('/api/runs', { workflow, status, limit: workflow ? 15 : 50 });
  const list = useList<ListedRun>(url, ({ type }) => type.startsWith('run.'));
  return (
    <>
      <Loaded query={list}>
        {(runs) =>
          runs.length > 0 ? (
            <Table label="Runs" columns={columnsOf(workflow !== undefined)} rows={runs} keyOf={({ id }) => id} />
          ) : (
            <Empty icon="play" title={status ? 'There is no such run' : 'Nothing has run yet'} />
          )
        }
      </Loaded>
      <More onClick={list.more} />
    </>
  );
}
