import type { ReactNode } from 'react';
import type { Status } from '../../api/types.ts';
import { FEATURES } from '../../features.ts';
import { Notice } from '../../ui/feedback/notice.tsx';
import { LinkedText } from '../../ui/text/linked-text.tsx';

const SHOWN_BY_FEATURES = FEATURES.flatMap(({ home }) => home?.replacesWarnings ?? []);

export function FleetWarnings({ status }: { status: Status }): ReactNode {
  return (
    <>
      {FEATURES.map(({ home }, index) => home?.Notices && <home.Notices key={index} status={status} />)}
      {status.warnings.map(({ code, message }) => {
        if (SHOWN_BY_FEATURES.includes(code)) return null;
        if (code !== 'project_error') return <Notice key={message} tone="warn" title={message} />;
        return (
          <Notice key={message} tone="bad" title="An error in the project's files is stopping runs">
            <LinkedText text={message} />
          </Notice>
        );
      })}
    </>
  );
}
