import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../../../api/client.ts';
import { useGet } from '../../../api/queries.ts';
import { Diff } from '../../../content/diff/diff.tsx';
import { MaskedNote } from '../../../content/file/masked-note.tsx';
import { count } from '../../../lib/core.ts';
import { formatMoment } from '../../../lib/format.ts';
import { links } from '../../../lib/links.ts';
import { Loaded } from '../../../ui/feedback/loaded.tsx';
import { Card } from '../../../ui/layout/card.tsx';
import { Facts } from '../../../ui/layout/facts.tsx';
import { Checks } from '../../../ui/lists/checks.tsx';
import { LinkedText } from '../../../ui/text/linked-text.tsx';
import { UpgradeStatus } from '../status.tsx';
import type { UpgradeAttemptView } from '../types.ts';

export function UpgradeAttempt({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useGet<UpgradeAttemptView>(path`/api/upgrades/${id}`, () => false)}>
      {({ run, from, to, result, reason, checks, files, backup, finished_at, diff, diff_truncated, diff_masked }) => (
        <div className="stack">
          <Card title={`${from} → ${to}`} aside={<UpgradeStatus as="badge" status={result} />} isPadded>
            {reason && (
              <p className="pre-wrap">
                <LinkedText text={reason} />
              </p>
            )}
            <Checks checks={checks} />
            <Facts
              of={{
                Finished: formatMoment(finished_at),
                'Steps and logs': run && <Link href={links.run(run)}>See its run</Link>,
                'Replaced files': backup && <code>{backup}</code>,
              }}
            />
          </Card>
          {diff && (
            <Card
              title={result === 'applied' ? 'What it changed' : 'What it changed in the copy, which was not used'}
              aside={files[0] && <small>{count(files.length, 'file')}</small>}
            >
              {diff_masked && <MaskedNote />}
              <Diff text={diff} isTruncated={diff_truncated} />
            </Card>
          )}
        </div>
      )}
    </Loaded>
  );
}
