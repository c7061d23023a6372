import { type ReactNode, useRef, useState } from 'react';
import type { LineComment } from '../../api/types.ts';
import { placeOfComment, reveal } from '../../lib/core.ts';

interface Props {
  comment: LineComment;
  /** Undefined if the comment is on record, and can only be read. */
  onChange: ((text: string | null) => void) | undefined;
}

/** A comment under its line. Each key press changes the draft, so a reload in mid-sentence loses nothing. */
export function CommentBox({ comment, onChange }: Props): ReactNode {
  const [isEditing, setEditing] = useState(comment.text === '');
  const box = useRef<HTMLDivElement>(null);
  const close = (text: string): void => {
    box.current?.previousElementSibling?.querySelector('button')?.focus();
    setEditing(false);
    if (!text.trim()) onChange?.(null);
  };
  return (
    <div className="comment" ref={box}>
      {onChange && isEditing ? (
        <label className="field">
          <small>Comment on {reveal(placeOfComment(comment))}</small>
          <textarea
            // biome-ignore lint/a11y/noAutofocus: the box appears because the reader has just asked to write in it.
            autoFocus
            rows={2}
            value={comment.text}
            onChange={({ target }) => onChange(target.value)}
            onKeyDown={(event) => {
              if (event.key !== 'Escape' && !(event.key === 'Enter' && (event.ctrlKey || event.metaKey))) return;
              event.preventDefault();
              close(comment.text);
            }}
          />
        </label>
      ) : (
        <p className="pre-wrap">{reveal(comment.text)}</p>
      )}
      {onChange && (
        <div className="actions">
          <small>It is sent with your answer.</small>
          <button type="button" className="button small" onClick={() => close('')}>
            Remove
          </button>
          <button
            type="button"
            className="button small"
            onClick={() => (isEditing ? close(comment.text) : setEditing(true))}
          >
            {isEditing ? 'Done' : 'Edit'}
          </button>
        </div>
      )}
    </div>
  );
}
