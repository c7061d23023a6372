import type { ReactNode } from 'react';
import { Capped } from '../ui/capped.tsx';
import { Scroller } from '../ui/scroller.tsx';

interface Props<Row> {
  header: Row;
  rows: Row[];
  /** How many rows are drawn at a time. */
  step: number;
  cells(Cell: 'th' | 'td', row: Row): ReactNode;
}

export function RowTable<Row>({ header, rows, step, cells }: Props<Row>): ReactNode {
  return (
    <Capped items={rows} step={step}>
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
