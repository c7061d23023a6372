import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { readSlice } from '../../api/bytes.ts';
import { IMMUTABLE } from '../../api/cache.ts';
import { previewText } from '../../lib/core.ts';
import { Loaded } from '../../ui/feedback/loaded.tsx';
import type { ImageFinder } from '../markdown/markdown-tokens.tsx';
import { FileBody } from './file-body.tsx';

const SHOWN_BYTES = 1024 * 1024;

/** Fetches and shows the start of a file from a finished attempt, which can no longer change. */
export function RemoteFile({ name, url, imageOf }: { name: string; url: string; imageOf?: ImageFinder }): ReactNode {
  const query = useQuery({ queryKey: [url], queryFn: () => readSlice(url, SHOWN_BYTES, 0), ...IMMUTABLE });
  return (
    <Loaded query={query}>
      {({ data, end, size }) => (
        <FileBody
          name={name}
          url={url}
          text={previewText(data, end < size)}
          bytes={size}
          isTruncated={end < size}
          imageOf={imageOf}
        />
      )}
    </Loaded>
  );
}
