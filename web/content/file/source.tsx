import { type ReactNode, useContext, useMemo } from 'react';
import { linesOf } from '../../lib/core.ts';
import { CommentingContext } from '../comments/commenting.ts';
import { NumberedLines } from '../diff/numbered-lines.tsx';
import { PlainText } from '../plain-text.tsx';

/** A text with a longer line is shown a page at a time, without numbers. */
const MAX_LINE_LENGTH = 20_000;

/** A file's text. Under review it has numbered lines, so that they can be commented on. */
export function Source({ text }: { text: string }): ReactNode {
  const isReviewed = useContext(CommentingContext) !== undefined;
  const lines = useMemo(
    () => linesOf(text).map((line, index) => ({ kind: 'same' as const, text: line, after: index + 1 })),
    [text],
  );
  if (!isReviewed || lines.some((line) => line.text.length > MAX_LINE_LENGTH)) return <PlainText text={text} />;
  return <NumberedLines lines={lines} isListing />;
}
