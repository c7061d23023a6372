import { Fragment, type KeyboardEvent, type ReactNode, useContext, useMemo } from 'react';
import type { DiffLine } from '../../api/types.ts';
import { placeOfComment, reveal } from '../../lib/core.ts';
import { Paged } from '../../ui/lists/paged.tsx';
import { CommentBox } from '../comments/comment-box.tsx';
import { CommentingContext } from '../comments/commenting.ts';
import { changedSpans } from './changed-words.ts';

/** The lines of a diff, or with `isListing` of a whole file. In a review, a line's number is the button to comment on it. */
export function NumberedLines({ lines, isListing }: { lines: DiffLine[]; isListing?: boolean }): ReactNode {
  const { file = '', comments = [], change } = useContext(CommentingContext) ?? {};
  const spans = useMemo(() => changedSpans(lines), [lines]);
  const first = lines.find(({ before, after }) => before || after);

  const row = (shown: DiffLine, index: number): ReactNode => {
    const { kind, text, before, after } = shown;
    const line = after ?? before ?? 0;
    const place = { line, side: after ? 'after' : 'before', quote: isListing ? text : text.slice(1) } as const;
    const own = comments.filter((comment) => shown[comment.side] === comment.line);
    const [start, end] = spans.get(shown) ?? [0, 0];
    const numbers = (
      <>
        {!isListing && <span data-line={before} />}
        <span data-line={after} />
      </>
    );
    return (
      <Fragment key={index}>
        <div className={`diff-${kind}`}>
          {change && line > 0 ? (
            <button
              type="button"
              className="gutter"
              aria-label={`Comment on ${placeOfComment({ ...place, file, text })}`}
              tabIndex={shown === first ? 0 : -1}
              onKeyDown={moveByArrows}
              onClick={() => own.length === 0 && change(place, '')}
            >
              {numbers}
            </button>
          ) : (
            numbers
          )}
          <code>
            {reveal(text.slice(0, start))}
            {end > start && <mark>{reveal(text.slice(start, end))}</mark>}
            {reveal(text.slice(end))}
          </code>
        </div>
        {own.map((comment, at) => (
          <CommentBox key={at} comment={comment} onChange={change && ((typed) => change(comment, typed))} />
        ))}
      </Fragment>
    );
  };
  return (
    <Paged items={lines} pageSize={1000}>
      {(shown) => <div className={isListing ? 'diff listing' : 'diff'}>{shown.map(row)}</div>}
    </Paged>
  );
}

/** A file is one stop for Tab, so that the answer is not a thousand key presses away. The arrows move within it. */
function moveByArrows(event: KeyboardEvent<HTMLButtonElement>): void {
  const step = event.key === 'ArrowDown' ? 1 : event.key === 'ArrowUp' ? -1 : 0;
  if (step === 0) return;
  event.preventDefault();
  const buttons = [...(event.currentTarget.closest('.diff')?.querySelectorAll<HTMLElement>('.gutter') ?? [])];
  buttons[buttons.indexOf(event.currentTarget) + step]?.focus();
}
