import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useLocation } from 'wouter';
import { links } from '../../../lib/links.ts';
import { Card } from '../../../ui/layout/card.tsx';
import { ChartValues } from './chart-values.tsx';
import { describePoint, type Series } from './series.ts';
import './charts.css';

const Plot = lazy(async () => ({ default: (await import('./plot.tsx')).Plot }));

export function Chart({ title, series }: { title: string; series: Series }): ReactNode {
  const { points, format, referenceLine } = series;
  const [, navigate] = useLocation();
  const [hovered, setHovered] = useState<number | null>(null);
  const [isTable, setTable] = useState(false);
  const shown = points[hovered ?? -1] ?? points.findLast(({ value }) => value !== null);
  const toggle = (
    <button
      type="button"
      className="button small"
      aria-label={`${title} as a table`}
      aria-pressed={isTable}
      onClick={() => setTable(!isTable)}
    >
      Table
    </button>
  );
  return (
    <Card title={title} aside={toggle}>
      {isTable ? (
        <ChartValues title={title} series={series} />
      ) : (
        <div className="chart">
          <p className="chart-reading">
            <strong>{shown?.value === null || !shown ? '–' : format(shown.value)}</strong>
            <small className="truncate">{shown && describePoint(shown)}</small>
            {referenceLine && (
              <small className="chart-level">
                {referenceLine.label} {format(referenceLine.value)}
              </small>
            )}
          </p>
          <div className="plot" role="img" aria-label={`${title}, over ${points.length} runs`}>
            <Suspense>
              <Plot series={series} onPoint={setHovered} onOpen={({ run }) => navigate(links.run(run))} />
            </Suspense>
          </div>
        </div>
      )}
    </Card>
  );
}
