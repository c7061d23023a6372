import { type ReactNode, useCallback } from 'react';
import { path } from '../../api/client.ts';
import type { ShownDecision } from '../../api/types.ts';
import { FileBody } from '../../content/file-body.tsx';
import { FileFrame } from '../../content/file-frame.tsx';
import { isImage } from '../../content/views.tsx';
import { Capped } from '../../ui/capped.tsx';
import { Card } from '../../ui/card.tsx';
import { Icon } from '../../ui/icon.tsx';

const OPEN_FILES = 10;
const SOURCES = { step: 'Output of', file: 'The file', git: 'Changes in' };

/** One thing under review, with who wrote it. */
export function Review({ decision: { id, content }, index }: { decision: ShownDecision; index: number }): ReactNode {
  const { type, name, author, hash, files } = content[index] as ShownDecision['content'][number];
  const base = path`/api/decisions/${id}/content/${index}/files/`;
  const imageOf = useCallback(
    (wanted: string) => {
      const place = files.findIndex((file) => file.name === wanted);
      return place >= 0 && isImage(wanted) ? base + place : undefined;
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
      <Capped items={files} step={50}>
        {(shown) =>
          shown.map((file, place) => (
            <FileFrame
              key={place}
              name={file.name}
              bytes={file.bytes}
              isMasked={file.masked}
              startsOpen={place < OPEN_FILES}
            >
              <FileBody
                name={file.name}
                text={file.text}
                bytes={file.bytes}
                isCut={file.truncated}
                url={file.path === null ? undefined : base + place}
                format={type === 'git' && file.path ? 'diff' : author && file.name === 'reply' ? 'md' : undefined}
                imageOf={imageOf}
              />
            </FileFrame>
          ))
        }
      </Capped>
    </Card>
  );
}
