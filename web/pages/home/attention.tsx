import type { ReactNode } from 'react';
import { useOpenFindings } from '../../api/queries.ts';
import type { Status } from '../../api/types.ts';
import { Capped } from '../../ui/capped.tsx';
import { Card } from '../../ui/card.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Notice } from '../../ui/notice.tsx';
import { DecisionItem } from '../decision/decision-item.tsx';
import { FindingItem } from '../finding/finding-item.tsx';
import { needsPerson } from '../finding/needs-person.ts';

const SHOWN = 5;

/** What needs a person, most pressing first. */
export function Attention({ status }: { status: Status }): ReactNode {
  return (
    <Loaded query={useOpenFindings()}>
      {(findings) => {
        const groups = Object.entries({
          'Waiting for your answer': status.decisions.map((each) => <DecisionItem key={each.id} decision={each} />),
          'High findings': findings.filter(needsPerson).map((each) => <FindingItem key={each.id} finding={each} />),
        }).filter(([, items]) => items.length > 0);
        if (groups.length === 0)
          return (
            <Notice tone="good" title="Nothing needs you">
              There is no open decision, high finding or blocked upgrade.
            </Notice>
          );
        return groups.map(([title, items]) => (
          <Card key={title} title={title} count={items.length}>
            <Capped items={items} step={SHOWN}>
              {(shown) => <ul>{shown}</ul>}
            </Capped>
          </Card>
        ));
      }}
    </Loaded>
  );
}
