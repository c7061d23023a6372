import { type ReactNode, useMemo } from 'react';
import { reveal } from '../lib/core.ts';
import { Capped } from '../ui/capped.tsx';

/** A line longer than this counts as several, so that one endless line is drawn a part at a time too. */
const LINE = /[^\n]{1,400}\n?|\n/gu;

export function PlainText({ text, paint = reveal }: { text: string; paint?(text: string): ReactNode }): ReactNode {
  const lines = useMemo(() => text.match(LINE) ?? [], [text]);
  return (
    <Capped items={lines} step={1000}>
      {(shown) => <pre className="code">{paint(shown.join(''))}</pre>}
    </Capped>
  );
}
