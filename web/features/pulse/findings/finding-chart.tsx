import { type ReactNode, useMemo } from 'react';
import { path } from '../../../api/client.ts';
import { useGet } from '../../../api/queries.ts';
import { capitalise, formatNumber } from '../../../lib/format.ts';
import { Loaded } from '../../../ui/feedback/loaded.tsx';
import { Chart } from '../charts/chart.tsx';
import type { Series } from '../charts/series.ts';
import type { FindingTrend } from '../types.ts';

export function FindingChart({ id }: { id: string }): ReactNode {
  const query = useGet<FindingTrend>(path`/api/findings/${id}/trend`, ({ type }) => /^(pulse|finding)\./.test(type));
  const series = useMemo(() => query.data && seriesOf(query.data), [query.data]);
  return (
    <Loaded query={query}>
      {({ measure }) => series?.points[0] && <Chart title={capitalise(measure)} series={series} />}
    </Loaded>
  );
}

function seriesOf({ unit, points }: FindingTrend): Series {
  return {
    points: points.map(({ drifted, ...point }) => ({ ...point, problem: drifted && 'drifted' })),
    format: (value) => formatNumber(value) + (unit === 'percent' ? '%' : ''),
  };
}
