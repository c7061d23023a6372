import type { ReactNode } from 'react';
import { path, withQuery } from '../../api/client.ts';
import type { RunView } from '../../api/types.ts';
import { count, reveal, shortPath, tryParseJson } from '../../lib/core.ts';
import { formatMoment } from '../../lib/format.ts';
import { ActionButton } from '../../ui/controls/action-button.tsx';
import { NoteField } from '../../ui/controls/note-field.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { Paged } from '../../ui/lists/paged.tsx';
import { RunLink } from '../../ui/text/run-link.tsx';

/** What a run and its children wait for, other than people, and the locks that they hold. */
export function RunWaits({ run }: { run: RunView }): ReactNode {
  return (
    <>
      <Paged items={run.waits} pageSize={3}>
        {(shown) => shown.map((wait) => <WaitNotice key={wait.run + wait.path} wait={wait} />)}
      </Paged>
      <Paged items={run.locks} pageSize={3}>
        {(shown) => shown.map((lock) => <LockNotice key={lock.run + lock.path} lock={lock} />)}
      </Paged>
    </>
  );
}

function WaitNotice({ wait }: { wait: RunView['waits'][number] }): ReactNode {
  const { run, signal, until } = wait;
  const step = shortPath(wait.path);
  if (signal === null)
    return <Notice tone="info" icon="clock" title={`${step} waits until ${formatMoment(until ?? '')}`} />;
  // The key makes a second click count once, and lets the same data be sent to a later wait.
  const url = withQuery(path`/api/runs/${run}/signals/${signal}`, { key: `console ${wait.path} ${wait.since}` });
  const send = (
    <ActionButton
      label="Send signal"
      url={url}
      question={`Send the signal “${reveal(signal)}”?`}
      bodyOf={(form) => ({ data: readData(String(form.get('data'))) })}
    >
      <p>The run goes on as if the signal had come from outside. It does not count as an approval.</p>
      <NoteField name="data" label="Data, as JSON or plain text" />
    </ActionButton>
  );
  return (
    <Notice tone="info" icon="clock" title={`${step} waits for the signal “${reveal(signal)}”`} action={send}>
      {until ? `It times out at ${formatMoment(until)}.` : 'It has no timeout.'}
    </Notice>
  );
}

function LockNotice({ lock: { name, status, holder, ahead, ...lock } }: { lock: RunView['locks'][number] }): ReactNode {
  const step = shortPath(lock.path);
  if (status === 'held') return <Notice tone="quiet" title={`${step} holds the lock “${reveal(name)}”`} />;
  return (
    <Notice tone="info" icon="clock" title={`${step} waits for the lock “${reveal(name)}”`}>
      {holder && (
        <>
          {shortPath(holder.path)} of <RunLink id={holder.run} step={holder.path} /> has held it since{' '}
          {formatMoment(holder.since)}.
        </>
      )}
      {ahead > 0 && ` ${count(ahead, 'other step')} will get it first.`}
    </Notice>
  );
}

function readData(text: string): unknown {
  const json = tryParseJson(text);
  return json === undefined && text.trim() ? text : (json ?? null);
}
