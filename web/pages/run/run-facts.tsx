import type { ReactNode } from 'react';
import type { RunView } from '../../api/types.ts';
import { FEATURES } from '../../features.ts';
import { describeActor } from '../../lib/core.ts';
import { describeUsage, formatMoment, humanise } from '../../lib/format.ts';
import { Facts } from '../../ui/layout/facts.tsx';
import { Elapsed } from '../../ui/text/elapsed.tsx';
import { RunLink } from '../../ui/text/run-link.tsx';

export function RunFacts({ run }: { run: RunView }): ReactNode {
  const { created_at, finished_at, trigger, started_by, contract, usage, parent } = run;
  return (
    <Facts
      as="strip"
      of={{
        Started: formatMoment(created_at),
        'Started by':
          started_by.kind === 'engine' || started_by.kind === 'timer' ? humanise(trigger) : describeActor(started_by),
        Duration: <Elapsed from={created_at} to={finished_at} idleMs={run.idle_ms} />,
        Contract: contract,
        'Agents used': usage && describeUsage(usage, run.unpriced_turns),
        ...Object.fromEntries(FEATURES.flatMap((feature) => Object.entries(feature.run?.facts?.(run) ?? {}))),
        'Child of': parent && <RunLink id={parent} />,
        Id: run.id,
      }}
    />
  );
}
