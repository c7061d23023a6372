import { Fragment, type ReactNode } from 'react';
import { path } from '../../../api/client.ts';
import type { LineComment, ShownDecision } from '../../../api/types.ts';
import { type Commenting, CommentingContext } from '../../../content/comments/commenting.ts';
import { ChangedFiles } from '../../../content/diff/changed-files.tsx';
import { FileBody } from '../../../content/file/file-body.tsx';
import { FileFrame } from '../../../content/file/file-frame.tsx';
import { imageFinder } from '../../../content/file/image-finder.ts';
import { MaskedNote } from '../../../content/file/masked-note.tsx';
import { Icon } from '../../../ui/icon.tsx';
import { Card } from '../../../ui/layout/card.tsx';

const OPEN_FILES = 10;
const SOURCES = { step: 'Output of', file: 'The file', git: 'Changes in' };

interface Props {
  decision: ShownDecision;
  item: number;
  comments: LineComment[];
  /** Undefined if the reader cannot comment. */
  onComments: ((comments: LineComment[]) => void) | undefined;
}

/** One item of the content under review, with its author. */
export function Review({ decision: { id, content }, item, comments, onComments }: Props): ReactNode {
  const { type, name, author, hash, files } = content[item] as ShownDecision['content'][number];
  const urlOf = (index: number): string => path`/api/decisions/${id}/content/${item}/files/${index}`;
  const commentingOn = (file: string): Commenting => {
    const own = comments.filter((comment) => comment.item === item && comment.file === file);
    const change: Commenting['change'] = ({ line, side, quote }, text) => {
      const at = comments.findIndex((it) => own.includes(it) && it.line === line && it.side === side);
      const changed = text === null ? [] : [{ item, file, line, side, quote: quote.slice(0, 300), text }];
      onComments?.(at < 0 ? [...comments, ...changed] : comments.toSpliced(at, 1, ...changed));
    };
    return { file, comments: own, change: onComments && change };
  };
  const byline = (
    <small className="dotted">
      {author && (
        <span>
          <Icon name="agent" /> Written by the agent <b>{author}</b>
        </span>
      )}
      {type === 'step' && !author && files[0]?.path && <span>Written by a script</span>}
      <span title={`An answer is bound to this hash: ${hash}`}>
        <code>{hash.replace(/^\w+:/, '').slice(0, 8)}</code>
      </span>
    </small>
  );
  return (
    <Card title={name.startsWith('.countersign/') ? 'Kept by the engine' : `${SOURCES[type]} ${name}`} aside={byline}>
      {files.length === 0 && <p className="padded muted">It left no output.</p>}
      {files.map(({ name, text, bytes, masked, truncated, path, changes, notes = [] }, index) =>
        changes ? (
          <Fragment key={index}>
            {masked && <MaskedNote />}
            <ChangedFiles diff={{ text: text ?? '', changes, notes }} url={urlOf(index)} commentingOn={commentingOn} />
          </Fragment>
        ) : (
          <FileFrame key={index} name={name} bytes={bytes} isMasked={masked} startsOpen={index < OPEN_FILES}>
            {/* The lines of a patch file are numbered as those of the files that it changes, so they take no comments. */}
            <CommentingContext value={/\.(diff|patch)$/i.test(name) ? undefined : commentingOn(name)}>
              <FileBody
                name={name}
                text={text}
                bytes={bytes}
                isTruncated={truncated}
                url={path === null ? undefined : urlOf(index)}
                format={author && name === 'reply' ? 'md' : undefined}
                imageOf={imageFinder(name, files, (_, found) => urlOf(found))}
              />
            </CommentingContext>
          </FileFrame>
        ),
      )}
    </Card>
  );
}
