import { createContext } from 'react';
import type { LineComment } from '../../api/types.ts';

/** The comments on one file under review. Without `change` they can only be read. */
export interface Commenting {
  file: string;
  comments: LineComment[];
  /** Sets the text of the comment on a line. Null removes the comment. */
  change?: ((line: Pick<LineComment, 'line' | 'side' | 'quote'>, text: string | null) => void) | undefined;
}

export const CommentingContext = createContext<Commenting | undefined>(undefined);
