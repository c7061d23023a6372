import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { RunView } from '../../api/types.ts';
import { FEATURES } from '../../features.ts';
import { describeActor } from '../../lib/core.ts';
import { describeUsage, formatMoment } from '../../lib/format.ts';
import { links } from '../../lib/links.ts';
import { Facts } from '../../ui/layout/facts.tsx';
import { Elapsed } from '../../ui/text/elapsed.tsx';

export function RunFacts({ run }: { run: RunView }): ReactNode {
  const { created_at, finished_at, trigger, started_by, contract, usage, parent } = run;
  return (
    <Facts
      as="strip"
      of={{
        Started: formatMoment(created_at),
        'Started by': started_by.kind === 'engine' || started_by.kind === 'timer' ? trigger : describeActor(started_by),
        Duration: <Elapsed from={created_at} to={finished_at} />,
        Contract: contract,
        'Agents used': usage && describeUsage(usage),
        ...Object.fromEntries(FEATURES.flatMap((feature) => Object.entries(feature.run?.facts?.(run) ?? {}))),
        'Child of': parent && <Link href={links.run(parent)}>{parent}</Link>,
        Id: run.id,
      }}
    />
  );
}
