import { type ReactNode, useMemo } from 'react';
import { reveal } from '../lib/core.ts';
import { Paged } from '../ui/lists/paged.tsx';

/** A line over 400 characters counts as several, so that one very long line is also shown a page at a time. */
const LINE = /[^\n]{1,400}\n?|\n/gu;

export function PlainText({
  text,
  highlight = reveal,
}: {
  text: string;
  highlight?(text: string): ReactNode;
}): ReactNode {
  const lines = useMemo(() => text.match(LINE) ?? [], [text]);
  return (
    <Paged items={lines} pageSize={1000}>
      {(shown) => <pre className="code">{highlight(shown.join(''))}</pre>}
    </Paged>
  );
}
