import type { ReactNode } from 'react';
import { withQuery } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import type { SpendView } from '../../api/types.ts';
import { count } from '../../lib/core.ts';
import { capitalise, describeCost, formatNumber, humanise } from '../../lib/format.ts';
import { links } from '../../lib/links.ts';
import { useParams } from '../../lib/use-params.ts';
import { Tabs } from '../../ui/controls/tabs.tsx';
import { Empty } from '../../ui/feedback/empty.tsx';
import { Loaded } from '../../ui/feedback/loaded.tsx';
import { Figures } from '../../ui/layout/figures.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { costOf } from './columns.ts';
import { SpendByDay } from './spend-by-day.tsx';
import { SpendByWorkflow } from './spend-by-workflow.tsx';

const PERIODS = [
  { id: '7', label: '7 days' },
  { id: '', label: '30 days' },
  { id: '90', label: '90 days' },
];

export function SpendPage(): ReactNode {
  const { get, href } = useParams();
  const [days, workflow] = [get('days'), get('workflow')];
  const { timeZone: timezone } = Intl.DateTimeFormat().resolvedOptions();
  const query = useGet<SpendView>(
    withQuery('/api/spend', { days, workflow, timezone }),
    ({ type }) => type === 'run.finished',
  );
  return (
    <Page
      title={workflow ? `Spend of ${workflow}` : 'Spend'}
      breadcrumbs={
        workflow
          ? [
              ['Spend', href({ workflow: null })],
              [workflow, links.workflow(workflow)],
            ]
          : undefined
      }
      summary="What agents reported for their turns, in runs and in the upgrades, reviews and repairs around them."
    >
      <Tabs label="Period" param="days" tabs={PERIODS} current={days} />
      <Loaded query={query}>
        {(spend) =>
          spend.total.turns === 0 ? (
            <div className="card">
              <Empty icon="spend" title="No agent took a turn in this period" />
            </div>
          ) : (
            <>
              <SpendFigures spend={spend} />
              <SpendByDay days={spend.days} workflow={workflow} />
              {!workflow && <SpendByWorkflow workflows={spend.workflows} />}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function SpendFigures({ spend: { total, purposes } }: { spend: SpendView }): ReactNode {
  const side = purposes.filter(({ purpose }) => purpose !== 'workflow');
  const unpricedSide = side.reduce((sum, { unpriced_turns }) => sum + unpriced_turns, 0);
  const figures = [
    { label: 'Cost', value: capitalise(costOf(total)), detail: count(total.turns, 'turn') },
    {
      label: 'Of that, side runs',
      value: capitalise(describeCost(total.side_cost_usd, unpricedSide)),
      detail: side.map((spent) => `${humanise(spent.purpose)}: ${costOf(spent)}`).join(', ') || 'None took a turn',
    },
    {
      label: 'Tokens',
      value: formatNumber(total.input_tokens + total.output_tokens),
      detail: `${formatNumber(total.input_tokens)} in, ${formatNumber(total.output_tokens)} out`,
    },
    {
      label: 'Turns with no price',
      value: formatNumber(total.unpriced_turns),
      detail:
        total.unpriced_turns > 0
          ? 'They have reported no cost, so the true total may be higher'
          : 'Every turn is counted',
    },
  ];
  return <Figures figures={figures} />;
}
