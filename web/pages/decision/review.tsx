import { type ReactNode, useCallback } from 'react';
import { path } from '../../api/client.ts';
import type { ShownDecision } from '../../api/types.ts';
import { FileBody } from '../../content/file/file-body.tsx';
import { FileFrame } from '../../content/file/file-frame.tsx';
import { isImage } from '../../content/file/file-views.tsx';
import { Icon } from '../../ui/icon.tsx';
import { Card } from '../../ui/layout/card.tsx';
import { Paged } from '../../ui/lists/paged.tsx';

const OPEN_FILES = 10;
const SOURCES = { step: 'Output of', file: 'The file', git: 'Changes in' };

/** One item of the content under review, with its author. */
export function Review({ decision: { id, content }, index }: { decision: ShownDecision; index: number }): ReactNode {
  const { type, name, author, hash, files } = content[index] as ShownDecision['content'][number];
  const base = path`/api/decisions/${id}/content/${index}/files/`;
  const imageOf = useCallback(
    (wanted: string) => {
      const fileIndex = files.findIndex((file) => file.name === wanted);
      return fileIndex >= 0 && isImage(wanted) ? base + fileIndex : undefined;
    },
    [files, base],
  );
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
      <Paged items={files} pageSize={50}>
        {(shown) =>
          shown.map((file, fileIndex) => (
            <FileFrame
              key={fileIndex}
              name={file.name}
              bytes={file.bytes}
              isMasked={file.masked}
              startsOpen={fileIndex < OPEN_FILES}
            >
              <FileBody
                name={file.name}
                text={file.text}
                bytes={file.bytes}
                isTruncated={file.truncated}
                url={file.path === null ? undefined : base + fileIndex}
                format={type === 'git' && file.path ? 'diff' : author && file.name === 'reply' ? 'md' : undefined}
                imageOf={imageOf}
              />
            </FileFrame>
          ))
        }
      </Paged>
    </Card>
  );
}
