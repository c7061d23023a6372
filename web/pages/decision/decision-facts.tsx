import type { ReactNode } from 'react';
import type { DecisionView } from '../../api/types.ts';
import { shortPath } from '../../lib/core.ts';
import { Card } from '../../ui/layout/card.tsx';
import { Facts } from '../../ui/layout/facts.tsx';
import { RunLink } from '../../ui/text/run-link.tsx';
import { Time } from '../../ui/text/time.tsx';
import { kindOf } from './kinds.ts';

export function DecisionFacts({ decision }: { decision: DecisionView }): ReactNode {
  const { id, run, path, item, opened_at, answer_by, presented_to } = decision;
  return (
    <Card title="Record" aside={<code className="muted">{id}</code>} isPadded>
      <Facts
        of={{
          Kind: kindOf(decision).label,
          Run: run && <RunLink id={run} step={path} />,
          Step: path && shortPath(path),
          Item: item,
          Asked: <Time at={opened_at} />,
          'Open to':
            decision.approvers?.join(', ') ??
            answer_by.map((who) => (who === 'agent' ? 'an agent' : `a ${who}`)).join(' or '),
          Timer: decision.default === null && 'none: only an answer resolves it',
          'Shown to':
            [...new Set(presented_to.map(({ name, channel }) => `${name} (${channel})`))].join(', ') || 'nobody',
        }}
      />
    </Card>
  );
}
