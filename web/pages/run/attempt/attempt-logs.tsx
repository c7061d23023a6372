import type { ReactNode } from 'react';
import { MaskedNote } from '../../../content/file/masked-note.tsx';
import { Log } from '../../../content/log/log.tsx';
import { Empty } from '../../../ui/feedback/empty.tsx';
import type { AttemptProps } from './attempt-panel.tsx';

export function AttemptLogs({ attempt: { status, records }, urlOf }: AttemptProps): ReactNode {
  const isLive = status === 'running';
  const logs = ['stdout', 'stderr'].filter(
    (log) => isLive || records.some(({ name, bytes }) => name === `${log}.log` && bytes > 0),
  );
  if (logs.length === 0) return <Empty icon="run" title="It printed nothing" />;
  return (
    <>
      {records.some(({ name, masked }) => masked && name.endsWith('.log')) && <MaskedNote />}
      {logs.map((log) => (
        <Log key={log} name={log} url={urlOf(`logs/${log}`)} isLive={isLive} />
      ))}
    </>
  );
}
