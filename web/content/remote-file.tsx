import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { readSlice } from '../api/bytes.ts';
import { SEALED } from '../api/cache.ts';
import { Loaded } from '../ui/loaded.tsx';
import { FileBody } from './file-body.tsx';
import type { ImageFinder } from './markdown-tokens.tsx';

const SHOWN_BYTES = 1024 * 1024;

/** A file of sealed evidence, of which no more than the start is read. */
export function RemoteFile({ name, url, imageOf }: { name: string; url: string; imageOf?: ImageFinder }): ReactNode {
  const query = useQuery({ queryKey: [url], queryFn: () => readSlice(url, SHOWN_BYTES, 0), ...SEALED });
  return (
    <Loaded query={query}>
      {({ text, end, size, isBinary }) => (
        <FileBody
          name={name}
          url={url}
          text={isBinary ? null : text}
          bytes={size}
          isCut={end < size}
          imageOf={imageOf}
        />
      )}
    </Loaded>
  );
}
