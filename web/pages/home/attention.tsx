import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useOpenFindings } from '../../api/queries.ts';
import type { Status } from '../../api/types.ts';
import { count } from '../../lib/core.ts';
import { ItemCard } from '../../ui/item-card.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Refusal } from '../../ui/refusal.tsx';
import { Skeleton } from '../../ui/skeleton.tsx';
import { DecisionItem } from '../decision/decision-item.tsx';
import { FindingItem } from '../finding/finding-item.tsx';
import { needsPerson } from '../finding/needs-person.ts';
import { useStuck } from '../upgrades/standing.ts';
import { StuckItem } from '../upgrades/stuck-item.tsx';
import { isFailing } from './filters.ts';

/** What needs a person, most pressing first. It says that nothing does only once it has heard so of all three. */
export function Attention({ status: { decisions, workflows, warnings } }: { status: Status }): ReactNode {
  const findings = useOpenFindings();
  const standings = useStuck();
  const high = findings.data?.filter(needsPerson);
  const stuck = standings.data;
  const ofStuck = new Set(stuck?.map((standing) => standing.stuck?.decision));
  const questions = decisions.filter(({ id }) => !ofStuck.has(id));
  const isBroken = warnings.some(({ code }) => code === 'project_error');
  if (questions.length === 0 && high?.length === 0 && stuck?.length === 0)
    return !isBroken && <NothingWaits failing={workflows.filter(isFailing).length} />;
  return (
    <>
      <ItemCard title="Waiting for your answer">
        {questions.map((decision) => (
          <DecisionItem key={decision.id} decision={decision} />
        ))}
      </ItemCard>
      <Refusal error={findings.error ?? (isBroken ? null : standings.error)} />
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

function NothingWaits({ failing }: { failing: number }): ReactNode {
  const detail = 'There is no open decision, high finding or blocked upgrade.';
  if (failing === 0)
    return (
      <Notice tone="good" title="Nothing needs you">
        {detail}
      </Notice>
    );
  const link = (
    <Link href="/?show=failing" replace className="button">
      Show {failing === 1 ? 'it' : 'them'}
    </Link>
  );
  return (
    <Notice tone="warn" title={`${count(failing, 'workflow')} ${failing === 1 ? 'is' : 'are'} failing`} action={link}>
      {detail}
    </Notice>
  );
}
