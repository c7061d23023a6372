import { Fragment, type ReactNode, useId, useState } from 'react';
import { withQuery } from '../../api/client.ts';
import type { ChangedFile as Change, ListedDiff } from '../../api/types.ts';
import { MIN_LISTED_FILES, reveal, summarizeChanges } from '../../lib/core.ts';
import { type Commenting, CommentingContext } from '../comments/commenting.ts';
import { ChangedFile, ChangeSummary } from './changed-file.tsx';
import { LineCounts } from './line-counts.tsx';

/** Files start open until about this many lines are drawn, so that a large change does not freeze the tab. */
const OPEN_LINES = 2000;

interface Props {
  diff: ListedDiff;
  /** The address of the diff. A file is loaded from it by its index. */
  url: string;
  commentingOn?(path: string): Commenting;
}

/** Every file of a diff with its counts. No file is ever left off, whatever is folded or not yet loaded. */
export function ChangedFiles({ diff: { text, changes, notes }, url, commentingOn }: Props): ReactNode {
  const prefix = useId();
  const [open, setOpen] = useState(() => openAtFirst(changes, (path) => Boolean(commentingOn?.(path).comments.length)));
  const { files, added, removed } = summarizeChanges(changes);
  // A commit may have another version of a file that is changed on disk. Comments go on the first.
  const firstIndexOf = new Map(changes.map(({ path }, index) => [path, index] as const).reverse());
  const toggle = (index: number): void => {
    const next = new Set(open);
    if (!next.delete(index)) next.add(index);
    setOpen(next);
  };
  const jumpTo = (index: number): void => {
    setOpen(new Set(open).add(index));
    const heading = document.getElementById(prefix + index);
    heading?.focus({ preventScroll: true });
    requestAnimationFrame(() => heading?.parentElement?.scrollIntoView());
  };
  return (
    <>
      <div className="changes-head">
        <span>
          <b>{files}</b> <LineCounts added={added} removed={removed} />
        </span>
        {open.size > 1 && (
          <button type="button" className="button small" onClick={() => setOpen(new Set())}>
            Fold all
          </button>
        )}
      </div>
      {changes.length >= MIN_LISTED_FILES && (
        <ul className="change-list" aria-label="Changed files">
          {changes.map((change, index) => (
            <li key={index}>
              <button type="button" onClick={() => jumpTo(index)}>
                <ChangeSummary change={change} />
              </button>
            </li>
          ))}
        </ul>
      )}
      {changes.map((change, index) => (
        <Fragment key={index}>
          <Notes notes={change.notes} />
          <CommentingContext value={firstIndexOf.get(change.path) === index ? commentingOn?.(change.path) : undefined}>
            <ChangedFile
              id={prefix + index}
              change={change}
              text={change.range ? text.slice(...change.range) : undefined}
              url={withQuery(url, { change: index })}
              isOpen={open.has(index)}
              onToggle={() => toggle(index)}
            />
          </CommentingContext>
        </Fragment>
      ))}
      <Notes notes={notes} />
    </>
  );
}

function openAtFirst(changes: Change[], hasComments: (path: string) => boolean): Set<number> {
  const open = new Set<number>();
  let lines = 0;
  for (const [index, { path, folded, range, added, removed }] of changes.entries()) {
    if (!hasComments(path) && (folded || !range || lines > OPEN_LINES)) continue;
    open.add(index);
    lines += added + removed + 10;
  }
  return open;
}

function Notes({ notes }: { notes: string[] }): ReactNode {
  return notes.length > 0 && <p className="file-warning pre-wrap">{reveal(notes.join('\n'))}</p>;
}
