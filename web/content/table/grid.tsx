import type { ReactNode } from 'react';
import { reveal } from '../../lib/core.ts';
import { RowTable } from './row-table.tsx';

const NUMBER = /^(-?[\d.,]+%?)?$/;

/** Rows of text, the first of which is the header. */
export function Grid({ rows: [header = [], ...body] }: { rows: string[][] }): ReactNode {
  const kinds = header.map((_, column) => (body.every((row) => NUMBER.test(row[column] ?? '')) ? 'number' : undefined));
  const cells = (Cell: 'th' | 'td', row: string[]): ReactNode =>
    row.map((text, column) => (
      <Cell key={column} className={kinds[column]}>
        {reveal(text)}
      </Cell>
    ));
  return <RowTable header={header} rows={body} pageSize={100} cells={cells} />;
}
