import type { ReactNode } from 'react';
import { reveal } from '../../../lib/core.ts';
import { Card } from '../../../ui/layout/card.tsx';
import type { FindingView } from '../types.ts';

export function ExampleRows({ examples }: Pick<FindingView, 'examples'>): ReactNode {
  if (!examples) return null;
  const { columns, rows, marked } = examples;
  const classOf = (place: number): string | undefined =>
    marked.includes(columns[place] ?? '') ? 'drifted' : undefined;
  return (
    <Card title="Example rows">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard */}
      <section className="example-rows" aria-label="Example rows" tabIndex={0}>
        <table className="table">
          <thead>
            <tr>
              {columns.map((name, place) => (
                <th key={place} scope="col">
                  {reveal(name)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={index}>
                {row.map((cell, place) => (
                  <td key={place} className={classOf(place)}>
                    {cell === '' ? (
                      <span className="muted">(blank)</span>
                    ) : (
                      reveal(cell === cell.trim() ? cell : `"${cell}"`)
                    )}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
    </Card>
  );
}
