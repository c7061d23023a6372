import type { ReactNode } from 'react';
import type { Problem } from '../../api/types.ts';
import { reveal } from '../../lib/core.ts';
import { Paged } from '../lists/paged.tsx';
import { Notice } from './notice.tsx';

/** Lists the problems that `validate` finds, each with its file, line and column. */
export function Problems({ problems }: { problems: Problem[] }): ReactNode {
  return (
    <Paged items={problems} pageSize={5}>
      {(shown) =>
        shown.map(({ file, line, column, severity, rule, message }, index) => (
          <Notice
            key={index}
            tone={severity === 'error' ? 'bad' : 'warn'}
            title={`${file}:${line}:${column} ${severity}: ${rule}`}
          >
            {reveal(message)}
          </Notice>
        ))
      }
    </Paged>
  );
}
