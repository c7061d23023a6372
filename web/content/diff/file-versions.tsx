import type { ReactNode } from 'react';
import { withSessionKey } from '../../api/client.ts';
import type { ChangedFile } from '../../api/types.ts';
import { formatBytes } from '../../lib/core.ts';
import { isImage } from '../file/file-views.tsx';

/** A binary file or an image, before and after. */
export function FileVersions({ change, url }: { change: ChangedFile; url: string }): ReactNode {
  const { path, old_path, status, before_bytes, after_bytes } = change;
  const versions = [
    { side: 'before', label: 'Before', name: old_path, bytes: before_bytes, exists: status !== 'added' },
    { side: 'after', label: 'After', name: path, bytes: after_bytes, exists: status !== 'deleted' },
  ].filter(({ exists }) => exists);
  return (
    <div className="versions">
      {versions.map(({ side, label, name, bytes }) => (
        <figure key={side}>
          <figcaption>
            <b>{label}</b>{' '}
            {bytes === null ? (
              <small>No copy of it was kept.</small>
            ) : (
              <a
                href={withSessionKey(url, { side, download: true })}
                aria-label={`Download ${formatBytes(bytes)}: ${name}, ${side}`}
                download
              >
                Download {formatBytes(bytes)}
              </a>
            )}
          </figcaption>
          {bytes !== null && isImage(name) && (
            <img className="picture" src={withSessionKey(url, { side })} alt={`${label}: ${name}`} />
          )}
        </figure>
      ))}
    </div>
  );
}
