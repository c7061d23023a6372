import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useLocation } from 'wouter';
import { to } from '../../../lib/links.ts';
import { Card } from '../../../ui/card.tsx';
import { ChartValues } from './chart-values.tsx';
import { describePoint, type Series } from './series.ts';
import './charts.css';

const Plot = lazy(async () => ({ default: (await import('./plot.tsx')).Plot }));

export function Chart({ title, series }: { title: string; series: Series }): ReactNode {
  const { points, format, level } = series;
  const [, navigate] = useLocation();
  const [pointed, setPointed] = useState<number | null>(null);
  const [isTable, setTable] = useState(false);
  const shown = points[pointed ?? -1] ?? points.findLast(({ value }) => value !== null);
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
            <small className="clip">{shown && describePoint(shown)}</small>
            {level && (
              <small className="chart-level">
                {level.label} {format(level.value)}
              </small>
            )}
          </p>
          <div className="plot" role="img" aria-label={`${title}, over ${points.length} runs`}>
            <Suspense>
              <Plot series={series} onPoint={setPointed} onOpen={({ run }) => navigate(to.run(run))} />
            </Suspense>
          </div>
        </div>
      )}
    </Card>
  );
}
