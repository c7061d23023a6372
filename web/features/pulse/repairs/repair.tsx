import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../../../api/client.ts';
import { Diff } from '../../../content/diff/diff.tsx';
import { MaskedNote } from '../../../content/file/masked-note.tsx';
import { reveal } from '../../../lib/core.ts';
import { formatMoment } from '../../../lib/format.ts';
import { links } from '../../../lib/links.ts';
import { ActionButton } from '../../../ui/controls/action-button.tsx';
import { Card } from '../../../ui/layout/card.tsx';
import { Facts } from '../../../ui/layout/facts.tsx';
import { LinkedText } from '../../../ui/text/linked-text.tsx';
import { Time } from '../../../ui/text/time.tsx';
import { PulseStatus } from '../status.tsx';
import type { RepairView } from '../types.ts';

export function Repair({ repair, isLive }: { repair: RepairView; isLive: boolean }): ReactNode {
  const { id, finding, agent, status, reason, summary, trial, decision, started_at, diff, diff_truncated } = repair;
  const aside = (
    <div className="actions">
      <PulseStatus as="badge" status={status} />
      {status === 'proposed' && decision && (
        <Link href={links.decision(decision)} className="button primary">
          Review and answer
        </Link>
      )}
      {isLive && (
        <ActionButton
          label="Roll back"
          icon="goto"
          variant="danger"
          url={path`/api/findings/${finding}/roll-back`}
          question="Roll this repair back?"
        >
          <p>The files that it replaced are put back, and the finding opens again.</p>
        </ActionButton>
      )}
    </div>
  );
  return (
    <Card title={`Repair by the agent ${agent}`} aside={aside}>
      <div className="padded">
        <Facts
          of={{
            Started: <Time at={started_at} />,
            'Its turn': <Link href={links.run(id)}>See its conversation</Link>,
            'Rolled back': status === 'rolled_back' && formatMoment(repair.moved_at),
            'It says': summary && <span className="pre-wrap">{reveal(summary)}</span>,
            "The engine's trial": trial && (
              <div className="lines">
                <PulseStatus status={trial.result} />
                {trial.reason && (
                  <small className="pre-wrap">
                    <LinkedText text={trial.reason} />
                  </small>
                )}
              </div>
            ),
            'Not live because': reason && (
              <span className="pre-wrap">
                <LinkedText text={reason} />
              </span>
            ),
          }}
        />
      </div>
      {repair.diff_masked && <MaskedNote />}
      {diff && <Diff text={diff} isTruncated={diff_truncated} />}
    </Card>
  );
}
