import type { ReactNode } from 'react';
import { Scroller } from '../../ui/layout/scroller.tsx';
import { Paged } from '../../ui/lists/paged.tsx';

interface Props<Row> {
  header: Row;
  rows: Row[];
  pageSize: number;
  cells(Cell: 'th' | 'td', row: Row): ReactNode;
}

export function RowTable<Row>({ header, rows, pageSize, cells }: Props<Row>): ReactNode {
  return (
    <Paged items={rows} pageSize={pageSize}>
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
    </Paged>
  );
}
