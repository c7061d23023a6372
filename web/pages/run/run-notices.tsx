import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { RunView } from '../../api/types.ts';
import { FEATURES } from '../../features.ts';
import { count, reveal } from '../../lib/core.ts';
import { firstLine, withoutLogsHint } from '../../lib/format.ts';
import { links } from '../../lib/links.ts';
import { Notice } from '../../ui/feedback/notice.tsx';
import { Paged } from '../../ui/lists/paged.tsx';
import { LinkedText } from '../../ui/text/linked-text.tsx';

export function RunNotices({ run }: { run: RunView }): ReactNode {
  const open = run.decisions.filter(({ status }) => status === 'open');
  const isErrorShownAsQuestion = open.some(({ message }) => firstLine(message) === run.error);
  const unsandboxed = run.steps.filter(({ history }) => history.some(({ sandbox }) => sandbox === 'none'));
  return (
    <>
      {run.error && !isErrorShownAsQuestion && (
        <Notice
          tone={['failed', 'blocked'].includes(run.status) ? 'bad' : 'quiet'}
          title={run.status === 'blocked' ? 'It was blocked' : run.finished_at ? 'Why it ended' : 'It was interrupted'}
          action={
            run.failed_step && (
              <Link href={links.run(run.id, { step: run.failed_step })} replace className="button">
                See the failure
              </Link>
            )
          }
        >
          <LinkedText text={withoutLogsHint(run.error)} />
        </Notice>
      )}
      {run.cancelling && (
        <Notice tone="warn" title="It is being cancelled">
          It ends once its processes have exited and its finally steps have run.
        </Notice>
      )}
      {run.stalled && (
        <Notice tone="warn" title="No process is working on this run">
          It goes on when a worker starts.
        </Notice>
      )}
      <Paged items={open} pageSize={3}>
        {(shown) =>
          shown.map(({ id, message }) => (
            <Notice
              key={id}
              tone="warn"
              icon="checkpoint"
              title={reveal(firstLine(message))}
              action={
                <Link href={links.decision(id)} className="button primary">
                  Review and answer
                </Link>
              }
            />
          ))
        }
      </Paged>
      {run.turns.map(({ run, path, agent, status }) => (
        <Notice key={run + path} tone="info" icon="agent" title={`It waits for the attached agent “${agent}”`}>
          {status === 'taken'
            ? 'The agent has taken the turn.'
            : 'Ask the agent that is connected to Countersign to take its turn.'}
        </Notice>
      ))}
      {FEATURES.map(({ run: slots }, index) => slots?.Notices && <slots.Notices key={index} run={run} />)}
      {unsandboxed.length > 0 && (
        <Notice tone="quiet" title={`${count(unsandboxed.length, 'step')} ran with sandbox: none`}>
          Such a step can read and change whatever its user can, the store, tokens and sealed evidence included. Only
          the engine's refusals hold it back.
        </Notice>
      )}
    </>
  );
}
