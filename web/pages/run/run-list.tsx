import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { withQuery } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import type { ListedRun } from '../../api/types.ts';
import { reveal } from '../../lib/core.ts';
import { capitalise, formatMoment, humanise } from '../../lib/format.ts';
import { links } from '../../lib/links.ts';
import { useParams } from '../../lib/use-params.ts';
import { ShowMoreButton } from '../../ui/controls/show-more-button.tsx';
import { Tabs } from '../../ui/controls/tabs.tsx';
import { Empty } from '../../ui/feedback/empty.tsx';
import { Loaded } from '../../ui/feedback/loaded.tsx';
import { type Column, Table } from '../../ui/lists/table.tsx';
import { Elapsed } from '../../ui/text/elapsed.tsx';
import { NamedText } from '../../ui/text/linked-text.tsx';
import { Time } from '../../ui/text/time.tsx';
import { RunFilters, useRunSearch } from './run-filters.tsx';
import { RunStatus } from './run-status.tsx';

const TABS = [
  { id: '', label: 'All' },
  { id: 'queued,running', label: 'Under way' },
  { id: 'waiting', label: 'Waiting' },
  { id: 'failed,blocked', label: 'Failed' },
  { id: 'succeeded', label: 'Succeeded' },
  { id: 'stopped,cancelled', label: 'Stopped' },
];

const columnsOf = (isOfOneWorkflow: boolean): Column<ListedRun>[] => [
  {
    name: 'Run',
    kind: 'main',
    cell: ({ id, workflow, error, created_at, inputs_summary, match }) => (
      <div className="lines">
        <Link href={links.run(id, { step: match?.path })} className="name truncate">
          {isOfOneWorkflow ? formatMoment(created_at) : workflow}{' '}
          <span className="muted run-inputs">{reveal(inputs_summary)}</span>
        </Link>
        {match ? (
          <small className="run-match">
            <b>{capitalise(match.kind)}</b> {reveal(match.text)}
          </small>
        ) : (
          error && (
            <small className="truncate">
              <NamedText text={error} />
            </small>
          )
        )}
      </div>
    ),
  },
  {
    name: 'Status',
    cell: (run) => (
      <div className="lines">
        <RunStatus run={run} />
        <small className="indented unless-wide">
          <Time at={run.created_at} />
        </small>
      </div>
    ),
  },
  { name: 'Started by', kind: 'wide', cell: ({ trigger, started_by }) => describeStarter(trigger, started_by) },
  { name: 'Started', kind: 'wide', cell: ({ created_at }) => <Time at={created_at} /> },
  {
    name: 'Duration',
    kind: 'wide number',
    cell: (run) => <Elapsed from={run.created_at} to={run.finished_at} idleMs={run.idle_ms} />,
  },
  { name: 'Id', kind: 'widest', cell: ({ id }) => <code className="muted">{id}</code> },
];

function describeStarter(trigger: string | null, by: ListedRun['started_by']): string {
  return !by || by.kind === 'engine' || by.kind === 'timer' ? humanise(trigger ?? '') : by.name;
}

export function RunList({ workflow }: { workflow?: string }): ReactNode {
  const status = useParams().get('status');
  const search = useRunSearch();
  const url = withQuery('/api/runs', { workflow, status, ...search, limit: workflow ? 15 : 50 });
  const list = useList<ListedRun>(url, ({ type }) => type.startsWith('run.'));
  const isSearch = Object.values(search).some(Boolean);
  return (
    <>
      <RunFilters />
      <Tabs label="Status" param="status" tabs={TABS} current={status} />
      <Loaded query={list}>
        {(runs) =>
          runs.length > 0 ? (
            <Table label="Runs" columns={columnsOf(workflow !== undefined)} rows={runs} keyOf={({ id }) => id} />
          ) : isSearch ? (
            <Empty icon="search" title="No run matches">
              <p>A search looks in inputs, loop items, errors, ids and the names of workflows.</p>
            </Empty>
          ) : (
            <Empty icon="play" title={status ? 'No run has that status' : 'Nothing has run yet'} />
          )
        }
      </Loaded>
      <ShowMoreButton onClick={list.loadMore} />
    </>
  );
}
