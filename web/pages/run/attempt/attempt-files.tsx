import type { ReactNode } from 'react';
import { path } from '../../../api/client.ts';
import { FileFrame } from '../../../content/file/file-frame.tsx';
import { imageFinder } from '../../../content/file/image-finder.ts';
import { RemoteFile } from '../../../content/file/remote-file.tsx';
import { useParams } from '../../../lib/use-params.ts';
import { Empty } from '../../../ui/feedback/empty.tsx';
import { Paged } from '../../../ui/lists/paged.tsx';
import type { AttemptProps } from './attempt-panel.tsx';

export function AttemptFiles({ attempt: { files, status }, urlOf }: AttemptProps): ReactNode {
  const asked = useParams().get('file');
  if (files.length === 0)
    return (
      <Empty icon="file" title={status === 'running' ? 'Its files can be read once it ends' : 'It wrote no files'} />
    );
  const fileUrl = (name: string): string => urlOf(path`files/${name}`);
  const ordered = files.toSorted((a, b) => Number(b.name === asked) - Number(a.name === asked));
  return (
    <Paged items={ordered} pageSize={50}>
      {(shown) =>
        shown.map(({ name, bytes, masked }, index) => (
          <FileFrame key={name} name={name} bytes={bytes} isMasked={masked} startsOpen={index === 0}>
            {bytes > 0 ? (
              <RemoteFile name={name} url={fileUrl(name)} imageOf={imageFinder(name, files, fileUrl)} />
            ) : (
              <p className="padded muted">It is empty.</p>
            )}
          </FileFrame>
        ))
      }
    </Paged>
  );
}
