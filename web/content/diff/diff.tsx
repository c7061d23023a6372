import { type ReactNode, useMemo } from 'react';
import { diffLines } from '../../lib/core.ts';
import { NumberedLines } from './numbered-lines.tsx';

export function Diff({ text, isTruncated }: { text: string; isTruncated?: boolean }): ReactNode {
  const lines = useMemo(() => diffLines(text), [text]);
  return (
    <>
      <NumberedLines lines={lines} />
      {isTruncated && <p className="file-warning">This is only the start of the diff.</p>}
    </>
  );
}
