import type { ReactNode } from 'react';
import { path, withQuery } from '../../../api/client.ts';
import type { AttemptView, StepView } from '../../../api/types.ts';
import { useParams } from '../../../lib/use-params.ts';
import { type Tab, Tabs } from '../../../ui/controls/tabs.tsx';
import { AttemptCalls } from './attempt-calls.tsx';
import { AttemptChecks } from './attempt-checks.tsx';
import { AttemptConversation } from './attempt-conversation.tsx';
import { AttemptFacts } from './attempt-facts.tsx';
import { AttemptFiles } from './attempt-files.tsx';
import { AttemptLogs } from './attempt-logs.tsx';

export interface AttemptProps {
  attempt: AttemptView;
  /** Gives the URL of a part of the attempt's evidence, such as `logs/stdout`. */
  urlOf(part: string): string;
}

export function AttemptPanel({ run, step, attempt }: { run: string; step: StepView; attempt: AttemptView }): ReactNode {
  const { get } = useParams();
  const urlOf = (part: string): string =>
    withQuery(path`/api/runs/${run}/` + part, { step: step.path, attempt: attempt.attempt });
  const isAgentStep = step.kind === 'agent';
  const calls = attempt.tool_calls.length;
  const parts: (Tab & { Part(props: AttemptProps): ReactNode; isAbsent?: boolean })[] = [
    { id: 'conversation', label: 'Conversation', Part: AttemptConversation, isAbsent: !isAgentStep },
    { id: 'logs', label: 'Logs', Part: AttemptLogs },
    { id: 'files', label: 'Files', count: attempt.files.length, Part: AttemptFiles },
    { id: 'checks', label: 'Checks', count: attempt.checks.length, Part: AttemptChecks },
    { id: 'calls', label: 'Tool calls', count: calls, Part: AttemptCalls, isAbsent: calls === 0 },
    { id: 'details', label: 'Details', Part: AttemptFacts },
  ];
  const tabs = parts.filter(({ isAbsent }) => !isAbsent);
  const asked = get('tab') || (attempt.files.some(({ name }) => name === get('file')) && 'files');
  const current = tabs.find(({ id }) => id === asked)?.id ?? firstTab(attempt, isAgentStep);
  return (
    <>
      <Tabs label="Evidence" param="tab" tabs={tabs} current={current} otherParams={{ step: step.path }} />
      {tabs.map(({ id, Part }) => id === current && <Part key={id} attempt={attempt} urlOf={urlOf} />)}
    </>
  );
}

/** The tab to open if the address names none: the one that is most likely to explain the attempt. */
function firstTab({ status, checks, files, records, checkout }: AttemptView, isAgentStep: boolean): string {
  const has = (record: string): boolean =>
    status === 'running' || records.some(({ name, bytes }) => name.endsWith(record) && bytes > 0);
  if (checks.some(({ passed }) => !passed)) return 'checks';
  if (checkout) return 'details';
  if (isAgentStep && (has('trace.jsonl') || has('stdout.log'))) return 'conversation';
  return files[0] && !has('.log') ? 'files' : 'logs';
}
