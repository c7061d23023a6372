import { type ReactNode, useContext, useMemo, useState } from 'react';
import { formatBytes } from '../../lib/core.ts';
import { Icon } from '../../ui/icon.tsx';
import { CommentingContext } from '../comments/commenting.ts';
import type { ImageFinder } from '../markdown/markdown-tokens.tsx';
import { DownloadLink } from './download-link.tsx';
import { type ShownFile, viewsOf } from './file-views.tsx';

interface Props extends ShownFile {
  bytes: number;
  /** True if `text` is only the start of the file. */
  isTruncated: boolean;
  imageOf?: ImageFinder;
}

export function FileBody({ name, text, url, format, bytes, isTruncated, imageOf }: Props): ReactNode {
  const views = useMemo(() => viewsOf({ name, text, url, format }, imageOf), [name, text, url, format, imageOf]);
  const commenting = useContext(CommentingContext);
  const source = views.findIndex(([label]) => label === 'Source');
  // Comments are drawn under their lines, which only the source has.
  const [chosen, choose] = useState(commenting?.comments.length ? Math.max(source, 0) : 0);
  const nothing = bytes === 0 ? 'It is empty.' : 'It cannot be shown here. Download it to look at it.';
  return (
    <>
      <div className="file-tools">
        {views.length > 1 &&
          views.map(([label], index) => (
            <button key={label} type="button" aria-pressed={index === chosen} onClick={() => choose(index)}>
              {label === 'Source' && commenting?.change ? 'Source and comments' : label}
            </button>
          ))}
        {url && <DownloadLink name={name} url={url} />}
      </div>
      {isTruncated && text && (
        <p className="file-warning">
          <Icon name="warning" /> This is only the start of {formatBytes(bytes)}. Download it to read the rest.
        </p>
      )}
      {views[chosen]?.[1] ?? <p className="padded muted">{nothing}</p>}
    </>
  );
}
