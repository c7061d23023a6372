import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../../api/client.ts';
import type { RunView } from '../../api/types.ts';
import { isSideRun } from '../../lib/core.ts';
import { links } from '../../lib/links.ts';
import { ActionButton } from '../../ui/controls/action-button.tsx';
import { StartButton } from '../workflow/start-button.tsx';

export function RunActions({ run }: { run: RunView }): ReactNode {
  const base = path`/api/runs/${run.id}`;
  if (run.cancelling)
    return (
      <ActionButton
        key="force"
        label="End it now"
        icon="stop"
        variant="danger"
        url={`${base}/cancel`}
        question="End its finally steps too?"
        bodyOf={() => ({ force: true })}
      >
        <p>This is for a finally step that hangs. Its clean-up is then left undone.</p>
      </ActionButton>
    );
  if (!run.finished_at)
    return (
      <ActionButton
        key="cancel"
        label="Cancel run"
        icon="stop"
        variant="danger"
        url={`${base}/cancel`}
        question="Cancel this run?"
        bodyOf={(form) => ({ force: form.has('force') })}
      >
        <p>Its processes are ended and its open questions withdrawn. Its finally steps still run.</p>
        <label className="checkbox">
          <input type="checkbox" name="force" />
          <span className="lines">
            End its finally steps too
            <small>For one that hangs. Its clean-up is then left undone.</small>
          </span>
        </label>
      </ActionButton>
    );
  if (isSideRun(run)) return null;
  const comparison = run.status === 'failed' && (
    <Link className="button" href={links.diff(run.id)}>
      Compare with the last good run
    </Link>
  );
  if (run.parent) return comparison;
  return (
    <>
      {comparison}
      <StartButton label="Run again" workflow={run.workflow} given={run.inputs} />
      {['failed', 'cancelled', 'stopped'].includes(run.status) && (
        <ActionButton label="Retry" icon="loop" variant="primary" url={`${base}/retry`} question="Retry this run?">
          <p>
            It runs again from the step where it ended, with its scripts as they are now and the YAML that it began
            with.{run.loops.length > 0 && ' In a loop of independent items, only those that failed run again.'}
          </p>
        </ActionButton>
      )}
    </>
  );
}
