import type { ReactNode } from 'react';
import { path, withQuery } from '../../api/client.ts';
import type { AttemptView, StepView } from '../../api/types.ts';
import { useParams } from '../../lib/use-params.ts';
import { type Tab, Tabs } from '../../ui/tabs.tsx';
import { AttemptCalls } from './attempt-calls.tsx';
import { AttemptChecks } from './attempt-checks.tsx';
import { AttemptConversation } from './attempt-conversation.tsx';
import { AttemptFacts } from './attempt-facts.tsx';
import { AttemptFiles } from './attempt-files.tsx';
import { AttemptLogs } from './attempt-logs.tsx';

export interface AttemptProps {
  attempt: AttemptView;
  /** The address of a part of its evidence, such as `logs/stdout`. */
  urlOf(part: string): string;
}

export function AttemptPanel({ run, step, attempt }: { run: string; step: StepView; attempt: AttemptView }): ReactNode {
  const { get } = useParams();
  const urlOf = (part: string): string =>
    withQuery(path`/api/runs/${run}/` + part, { step: step.path, attempt: attempt.attempt });
  const isTurn = step.kind === 'agent';
  const calls = attempt.tool_calls.length;
  const parts: (Tab & { Part(props: AttemptProps): ReactNode; isAbsent?: boolean })[] = [
    { id: 'conversation', label: 'Conversation', Part: AttemptConversation, isAbsent: !isTurn },
    { id: 'logs', label: 'Logs', Part: AttemptLogs },
    { id: 'files', label: 'Files', count: attempt.files.length, Part: AttemptFiles },
    { id: 'checks', label: 'Checks', count: attempt.checks.length, Part: AttemptChecks },
    { id: 'calls', label: 'Tool calls', count: calls, Part: AttemptCalls, isAbsent: calls === 0 },
    { id: 'details', label: 'Details', Part: AttemptFacts },
  ];
  const tabs = parts.filter(({ isAbsent }) => !isAbsent);
  const asked = get('tab') || (attempt.files.some(({ name }) => name === get('file')) && 'files');
  const current = tabs.find(({ id }) => id === asked)?.id ?? firstTab(attempt, isTurn);
  return (
    <>
      <Tabs label="Evidence" param="tab" tabs={tabs} current={current} also={{ step: step.path }} />
      {tabs.map(({ id, Part }) => id === current && <Part key={id} attempt={attempt} urlOf={urlOf} />)}
    </>
  );
}

/** The part with most to say. */
function firstTab({ status, checks, files, records }: AttemptView, isTurn: boolean): string {
  const has = (record: string): boolean =>
    status === 'running' || records.some(({ name, bytes }) => name.endsWith(record) && bytes > 0);
  if (checks.some(({ passed }) => !passed)) return 'checks';
  if (isTurn && has('trace.jsonl')) return 'conversation';
  return files[0] && !has('.log') ? 'files' : 'logs';
}
