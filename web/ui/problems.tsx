import type { ReactNode } from 'react';
import type { Problem } from '../api/types.ts';
import { reveal } from '../lib/core.ts';
import { Capped } from './capped.tsx';
import { Notice } from './notice.tsx';

/** What `validate` finds, each with its place and the way out. */
export function Problems({ problems }: { problems: Problem[] }): ReactNode {
  return (
    <Capped items={problems} step={5}>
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
    </Capped>
  );
}
