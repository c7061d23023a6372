import { type ReactNode, useMemo } from 'react';
import { reveal } from '../../lib/core.ts';
import { Paged } from '../../ui/lists/paged.tsx';
import { diffLines } from './diff-lines.ts';

export function Diff({ text, isTruncated }: { text: string; isTruncated?: boolean }): ReactNode {
  const lines = useMemo(() => diffLines(text), [text]);
  return (
    <Paged items={lines} pageSize={1000}>
      {(shown) => (
        <div className="diff">
          {shown.map(({ kind, text, before, after }, index) => (
            <div key={index} className={`diff-${kind}`}>
              <span aria-hidden="true">{before}</span>
              <span aria-hidden="true">{after}</span>
              <code>{reveal(text)}</code>
            </div>
          ))}
          {isTruncated && <p className="file-warning">This is only the start of the diff.</p>}
        </div>
      )}
    </Paged>
  );
}
