import type { ReactNode } from 'react';
import { reveal } from '../lib/format.ts';
import { Capped } from '../ui/capped.tsx';
import { Scroller } from '../ui/scroller.tsx';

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
  return (
    <Capped items={body} step={100}>
      {(shown) => (
        <Scroller>
          <table className="grid">
            <thead>
              <tr>{cells('th', header)}</tr>
            </thead>
            <tbody>
              {shown.map((row, index) => (
                <tr key={index}>{cells('td', row)}</tr>
              ))}
            </tbody>
          </table>
        </Scroller>
      )}
    </Capped>
  );
}
