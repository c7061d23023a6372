import type { ReactNode } from 'react';
import type { RunView } from '../../api/types.ts';
import { Json } from '../../content/json/json.tsx';
import { FEATURES } from '../../features.ts';
import { Card } from '../../ui/layout/card.tsx';
import { Checks } from '../../ui/lists/checks.tsx';
import { DecisionCard } from '../decision/decision-card.tsx';

export function RunResults({ run }: { run: RunView }): ReactNode {
  const { decisions, outcomes, inputs, outputs } = run;
  return (
    <>
      <DecisionCard title="Who decided" decisions={decisions.filter(({ status }) => status !== 'open')} />
      {FEATURES.map(({ run: slots }, index) => slots?.Section && <slots.Section key={index} run={run} />)}
      <div className="tiles">
        {outcomes.length > 0 && (
          <Card title="Outcomes" isPadded>
            <Checks checks={outcomes.map(({ text, met, reason }) => ({ check: text, passed: met, detail: reason }))} />
          </Card>
        )}
        {FEATURES.map(({ run: slots }, index) => slots?.Tile && <slots.Tile key={index} run={run} />)}
        {Object.entries({ Inputs: inputs, Outputs: outputs }).map(
          ([title, values]) =>
            Object.keys(values).length > 0 && (
              <Card key={title} title={title}>
                <Json text={JSON.stringify(values)} />
              </Card>
            ),
        )}
      </div>
    </>
  );
}
