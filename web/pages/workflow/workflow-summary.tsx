import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { WorkflowStatus } from '../../api/types.ts';
import { count } from '../../lib/core.ts';
import { to } from '../../lib/links.ts';
import { NextFire } from '../home/next-fire.tsx';
import { Verdict } from '../home/verdict.tsx';

export function WorkflowSummary({ row }: { row: WorkflowStatus }): ReactNode {
  const { name, pulse, contract, schedules } = row;
  const figures: [name: string, value: ReactNode, detail: ReactNode][] = [
    ['Runs correctly', <Verdict key="" of={pulse.runs_correctly} />, pulse.runs_correctly.reason],
    ['Meets its goal', <Verdict key="" of={pulse.meets_goal} />, pulse.meets_goal.reason],
    [
      'Next fire',
      schedules[0] ? <NextFire workflow={row} /> : 'None',
      schedules[0] && count(schedules.length, 'schedule'),
    ],
    ['Contract', contract ?? 'None', contract && <Link href={to.upgrades(name)}>Its upgrades</Link>],
  ];
  return (
    <dl className="card figures">
      {figures.map(([label, value, detail]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd className="figure">{value}</dd>
          <dd>
            <small>{detail}</small>
          </dd>
        </div>
      ))}
    </dl>
  );
}
