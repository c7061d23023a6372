import type { ReactNode } from 'react';
import { path, withQuery } from '../../api/client.ts';
import type { AttemptView, StepView } from '../../api/types.ts';
import { useParams } from '../../lib/use-params.ts';
import { type Tab, Tabs } from '../../ui/tabs.tsx';
import { AttemptChecks } from './attempt-checks.tsx';
import { AttemptFacts } from './attempt-facts.tsx';
import { AttemptFiles } from './attempt-files.tsx';
import { AttemptLogs } from './attempt-logs.tsx';

export interface AttemptProps {
  attempt: AttemptView;
  /** The address of a part of its evidence, such as `logs/stdout`. */
  urlOf(part: string): string;
}

export function AttemptPanel({ run, step, attempt }: { run: string; step: StepView; attempt: AttemptView }): ReactNode {
  const asked = useParams().get('tab');
  const urlOf = (part: string): string =>
    withQuery(path`/api/runs/${run}/` + part, { step: step.path, attempt: attempt.attempt });
  const tabs: (Tab & { Part(props: AttemptProps): ReactNode })[] = [
    { id: 'logs', label: 'Logs', Part: AttemptLogs },
    { id: 'files', label: 'Files', count: attempt.files.length, Part: AttemptFiles },
    { id: 'checks', label: 'Checks', count: attempt.checks.length, Part: AttemptChecks },
    { id: 'details', label: 'Details', Part: AttemptFacts },
  ];
  const hasPrinted =
    !attempt.finished_at || attempt.records.some(({ name, bytes }) => name.endsWith('.log') && bytes > 0);
  const best = attempt.checks.some(({ passed }) => !passed) ? 'checks' : !hasPrinted && attempt.files[0] ? 'files' : '';
  const { id, Part } = tabs.find(({ id }) => id === (asked || best)) ?? (tabs[0] as (typeof tabs)[number]);
  return (
    <>
      <Tabs label="Evidence" param="tab" tabs={tabs} current={id} also={{ step: step.path }} />
      <Part attempt={attempt} urlOf={urlOf} />
    </>
  );
}
