import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { RunView } from '../../api/types.ts';
import { mostUrgentFirst, reveal, shortPath, showItem } from '../../lib/core.ts';
import { firstLine } from '../../lib/format.ts';
import { links } from '../../lib/links.ts';
import { Card } from '../../ui/layout/card.tsx';
import { Paged } from '../../ui/lists/paged.tsx';
import { type Column, Table } from '../../ui/lists/table.tsx';
import { StatusIndicator } from '../../ui/status/status-indicator.tsx';

type Loop = RunView['loops'][number];

/** A card for each independent loop, with the items that need a person first. */
export function RunLoops({ run }: { run: RunView }): ReactNode {
  return run.loops.map((loop) => (
    <Card key={loop.path} title={`Items of ${shortPath(loop.path)}`} aside={<span>{loop.summary}</span>}>
      <Paged items={mostUrgentFirst(loop.items)} pageSize={10}>
        {(shown) => (
          <Table label="Items" columns={columnsFor(run, loop)} rows={shown} keyOf={({ index }) => String(index)} />
        )}
      </Paged>
    </Card>
  ));
}

function columnsFor({ id, steps, decisions }: RunView, loop: Loop): Column<Loop['items'][number]>[] {
  const stepsOf = (index: number): RunView['steps'] =>
    steps.filter(({ path, kind }) => kind !== 'group' && path.startsWith(`${loop.path}[${index}]/`));
  return [
    {
      name: 'Item',
      cell({ index, item }) {
        const text = reveal(showItem(item));
        const last = stepsOf(index).at(-1);
        return last ? <Link href={links.run(id, { step: last.path })}>{text}</Link> : text;
      },
    },
    {
      name: 'Status',
      cell: ({ status, rejected }) => <StatusIndicator status={status} {...(rejected && { label: 'Rejected' })} />,
    },
    {
      name: 'Detail',
      kind: 'main',
      cell({ index, error }) {
        const own = stepsOf(index);
        const open = decisions.find(
          ({ status, run, path }) =>
            status === 'open' && own.some((step) => (run === id ? step.path === path : step.child === run)),
        );
        return open ? <Link href={links.decision(open.id)}>Review and answer</Link> : error && reveal(firstLine(error));
      },
    },
  ];
}
