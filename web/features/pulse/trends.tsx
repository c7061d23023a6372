import { type ReactNode, useMemo } from 'react';
import { path } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import { formatDuration } from '../../lib/core.ts';
import { formatCost, formatNumber } from '../../lib/format.ts';
import { Loaded } from '../../ui/feedback/loaded.tsx';
import { Paged } from '../../ui/lists/paged.tsx';
import { Chart } from './charts/chart.tsx';
import { Legend } from './charts/legend.tsx';
import type { Series } from './charts/series.ts';
import type { WorkflowTrend } from './types.ts';

export function Trends({ workflow }: { workflow: string }): ReactNode {
  const query = useGet<WorkflowTrend>(
    path`/api/workflows/${workflow}/trend`,
    (event) => event.workflow === workflow && /^(run\.finished|pulse\.|finding\.)/.test(event.type),
  );
  return <Loaded query={query}>{(trend) => <TrendCharts trend={trend} />}</Loaded>;
}

function TrendCharts({ trend }: { trend: WorkflowTrend }): ReactNode {
  const charts = useMemo(() => chartsOf(trend), [trend]);
  if (trend.runs.length < 2) return null;
  return (
    <>
      <div className="spread">
        <h2>Its last {trend.runs.length} runs</h2>
        <Legend />
      </div>
      <Paged items={charts} pageSize={12}>
        {(shown) => (
          <div className="tiles">
            {shown.map(([title, series]) => (
              <Chart key={title} title={title} series={series} />
            ))}
          </div>
        )}
      </Paged>
    </>
  );
}

function chartsOf({ runs, metrics }: WorkflowTrend): [title: string, Series][] {
  const seriesOf = (read: (run: WorkflowTrend['runs'][number]) => number | null, format: Series['format']): Series => ({
    format,
    points: runs.map((run) => ({
      run: run.run,
      at: run.at,
      value: read(run),
      problem: (run.status === 'failed' || run.status === 'blocked') && run.status,
      codeChanged: run.code_changed,
      findings: run.findings.map(({ rule }) => rule),
    })),
  });
  const charts: [string, Series][] = [
    ['Duration', seriesOf(({ duration_ms }) => duration_ms, formatDuration)],
    runs.some(({ cost_usd }) => cost_usd !== null)
      ? [
          runs.some((run) => run.has_unpriced_turns) ? 'Cost, without turns that had no price' : 'Cost',
          seriesOf(({ cost_usd }) => cost_usd, formatCost),
        ]
      : ['Tokens', seriesOf(({ tokens }) => tokens || null, formatNumber)],
    ...metrics.map(({ key, step, name, goal, target }): [string, Series] => [
      `${step}: ${name}${runs.some(({ readings }) => (readings[key] ?? 0) > 1) ? ', mean of its loop' : ''}${goal ? ` (${goal === 'up' ? 'more' : 'less'} is better)` : ''}`,
      {
        ...seriesOf((run) => run.metrics[key] ?? null, formatNumber),
        referenceLine: target === null ? undefined : { label: 'Target', value: target },
      },
    ]),
  ];
  return charts.filter(([, { points }]) => points.some(({ value }) => value !== null));
}
