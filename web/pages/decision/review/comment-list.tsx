import type { ReactNode } from 'react';
import type { LineComment } from '../../../api/types.ts';
import { placeOfComment, reveal } from '../../../lib/core.ts';

/** Comments away from their lines, each with its place and the line that it is about. */
export function CommentList({ comments }: { comments: LineComment[] }): ReactNode {
  return (
    <ul className="comment-list">
      {comments.map((comment, index) => (
        <li key={index}>
          <code className="muted">{reveal(placeOfComment(comment))}</code>
          <code className="truncate">{reveal(comment.quote.trim())}</code>
          <p className="pre-wrap">{reveal(comment.text)}</p>
        </li>
      ))}
    </ul>
  );
}
