import type { ReactNode } from 'react';
import { describeUsage, formatMoment, humanise } from '../../../lib/format.ts';
import { Facts } from '../../../ui/layout/facts.tsx';
import { Elapsed } from '../../../ui/text/elapsed.tsx';
import type { AttemptProps } from './attempt-panel.tsx';

export function AttemptFacts({ attempt }: AttemptProps): ReactNode {
  const { started_at, finished_at, exit_code, agent, usage, cause, sandbox, code_hash, inputs, dir } = attempt;
  return (
    <div className="padded">
      <Facts
        of={{
          Started: formatMoment(started_at),
          Duration: <Elapsed from={started_at} to={finished_at} />,
          'Exit code': exit_code,
          Repository: attempt.checkout?.remote,
          Ref: attempt.checkout?.ref,
          Base: attempt.checkout?.base && <code>{attempt.checkout.base}</code>,
          'Working tree': attempt.checkout && <code>{attempt.checkout.folder}</code>,
          Agent: agent,
          Used: usage && describeUsage(usage),
          Cause: cause && humanise(cause),
          Sandbox: sandbox,
          Confined: attempt.confined_like?.reason,
          'Hosts reached': attempt.network && (attempt.network.reached.join(', ') || 'None'),
          'Hosts refused': attempt.network?.refused.join(', ') || null,
          Code: <code>{code_hash}</code>,
          Inputs: inputs.map(({ name, hash }) => (hash === null ? `${name} (missing)` : name)).join(', ') || null,
          Folder: <code>{dir}</code>,
        }}
      />
    </div>
  );
}
