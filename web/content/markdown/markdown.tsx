import type { ReactNode } from 'react';
import { Skeleton } from '../../ui/feedback/skeleton.tsx';
import { Paged } from '../../ui/lists/paged.tsx';
import { useParsed } from '../parsing/use-parsed.ts';
import { PlainText } from '../plain-text.tsx';
import { type ImageFinder, renderTokens } from './markdown-tokens.tsx';

/** Longer Markdown is shown as source, because a single block of it could have enough elements to freeze the tab. */
export const MAX_MARKDOWN_LENGTH = 256 * 1024;

export function Markdown({ text, imageOf }: { text: string; imageOf?: ImageFinder | undefined }): ReactNode {
  const tokens = useParsed('markdown', text);
  if (tokens === undefined) return <Skeleton />;
  if (tokens === null) return <PlainText text={text} />;
  return (
    <Paged items={tokens} pageSize={1000}>
      {(shown) => <div className="prose">{renderTokens(shown, imageOf)}</div>}
    </Paged>
  );
}
