import type { ReactNode } from 'react';
import { useOpenFindings } from '../../api/queries.ts';
import type { Status } from '../../api/types.ts';
import { ItemCard } from '../../ui/item-card.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Refusal } from '../../ui/refusal.tsx';
import { Skeleton } from '../../ui/skeleton.tsx';
import { DecisionItem } from '../decision/decision-item.tsx';
import { FindingItem } from '../finding/finding-item.tsx';
import { needsPerson } from '../finding/needs-person.ts';
import { useStuck } from '../upgrades/standing.ts';
import { StuckItem } from '../upgrades/stuck-item.tsx';

/** What needs a person, most pressing first. It says that nothing does only once it has heard so of all three. */
export function Attention({ decisions }: Pick<Status, 'decisions'>): ReactNode {
  const findings = useOpenFindings();
  const standings = useStuck();
  const high = findings.data?.filter(needsPerson);
  const stuck = standings.data;
  const ofStuck = new Set(stuck?.map((standing) => standing.stuck?.decision));
  const questions = decisions.filter(({ id }) => !ofStuck.has(id));
  if (questions.length === 0 && high?.length === 0 && stuck?.length === 0)
    return (
      <Notice tone="good" title="Nothing needs you">
        There is no open decision, high finding or blocked upgrade.
      </Notice>
    );
  return (
    <>
      <ItemCard title="Waiting for your answer">
        {questions.map((decision) => (
          <DecisionItem key={decision.id} decision={decision} />
        ))}
      </ItemCard>
      <Refusal error={findings.error ?? standings.error} />
      {questions.length === 0 && [findings, standings].some(({ data, error }) => !data && !error) && <Skeleton />}
      <div className="tiles">
        <ItemCard title="High findings">
          {(high ?? []).map((finding) => (
            <FindingItem key={finding.id} finding={finding} isBrief />
          ))}
        </ItemCard>
        <ItemCard title="Blocked upgrades">
          {(stuck ?? []).map((standing) => (
            <StuckItem key={standing.workflow} standing={standing} />
          ))}
        </ItemCard>
      </div>
    </>
  );
}
