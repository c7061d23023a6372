import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { RunView } from '../../api/types.ts';
import { Json } from '../../content/json.tsx';
import { to } from '../../lib/links.ts';
import { Card } from '../../ui/card.tsx';
import { Checks } from '../../ui/checks.tsx';
import { ItemCard } from '../../ui/item-card.tsx';
import { Mark } from '../../ui/mark.tsx';
import { DecisionItem } from '../decision/decision-item.tsx';
import { FindingItem } from '../finding/finding-item.tsx';

export function RunResults({
  run: { pulse, decisions, outcomes, upgrades, inputs, outputs },
}: {
  run: RunView;
}): ReactNode {
  const findings = [...pulse.findings, ...pulse.resolved];
  return (
    <>
      <ItemCard title="Who decided">
        {decisions.flatMap((each) => (each.status === 'open' ? [] : <DecisionItem key={each.id} decision={each} />))}
      </ItemCard>
      <ItemCard title="What Pulse found">
        {findings.map((finding, index) => (
          <FindingItem key={index} finding={finding} />
        ))}
      </ItemCard>
      <div className="tiles">
        {outcomes.length > 0 && (
          <Card title="Outcomes" isPadded>
            <Checks checks={outcomes.map(({ text, met, reason }) => ({ check: text, passed: met, detail: reason }))} />
          </Card>
        )}
        {upgrades.length > 0 && (
          <Card title="Upgrades before it" isPadded>
            {upgrades.map(({ workflow, from, to: next, result, attempt }, index) => (
              <p key={index} className="spread">
                <Link href={to.upgrades(workflow, attempt)}>
                  {workflow}: {from} → {next ?? 'none'}
                </Link>
                <Mark status={result} />
              </p>
            ))}
          </Card>
        )}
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
