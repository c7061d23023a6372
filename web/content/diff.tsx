import { type ReactNode, useMemo } from 'react';
import { reveal } from '../lib/core.ts';
import { Capped } from '../ui/capped.tsx';
import { diffLines } from './diff-lines.ts';

export function Diff({ text, isCut }: { text: string; isCut?: boolean }): ReactNode {
  const lines = useMemo(() => diffLines(text), [text]);
  return (
    <Capped items={lines} step={1000}>
      {(shown) => (
        <div className="diff">
          {shown.map(({ kind, text, before, after }, index) => (
            <div key={index} className={`diff-${kind}`}>
              <span aria-hidden="true">{before}</span>
              <span aria-hidden="true">{after}</span>
              <code>{reveal(text)}</code>
            </div>
          ))}
          {isCut && <p className="file-cut">This is only the start of the diff.</p>}
        </div>
      )}
    </Capped>
  );
}
