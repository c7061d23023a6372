import type { ReactNode } from 'react';
import type { Change } from '../../../src/app/diff/views.ts';
import { Diff } from '../../content/diff/diff.tsx';
import { reveal } from '../../lib/core.ts';
import { capitalise } from '../../lib/format.ts';

export function Changes({ changes }: { changes: Change[] }): ReactNode {
  return changes.map(({ aspect, name, before, after, diff, note }) => (
    <div key={`${aspect} ${name}`} className="lines">
      <p className="pre-wrap">
        <span className="muted">{capitalise(aspect)}</span> <strong>{reveal(name)}</strong>
        {!diff && (
          <>
            : <Value text={before} /> → <Value text={after} />
          </>
        )}
      </p>
      {diff && <Diff text={diff} />}
      {note && <small>{note}</small>}
    </div>
  ));
}

function Value({ text }: { text: string | null }): ReactNode {
  return text === null ? <span className="muted">none</span> : <code>{reveal(text)}</code>;
}
