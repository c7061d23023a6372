import type { ReactNode } from 'react';
import { Capped } from '../ui/capped.tsx';
import { Skeleton } from '../ui/skeleton.tsx';
import { drawTokens, type ImageFinder } from './markdown-tokens.tsx';
import { PlainText } from './plain-text.tsx';
import { useParsed } from './use-parsed.ts';

/** Longer Markdown could be one block of more elements than a tab can hold. */
export const LONGEST_MARKDOWN = 256 * 1024;

export function Markdown({ text, imageOf }: { text: string; imageOf?: ImageFinder | undefined }): ReactNode {
  const tokens = useParsed('markdown', text);
  if (tokens === undefined) return <Skeleton />;
  if (tokens === null) return <PlainText text={text} />;
  return (
    <Capped items={tokens} step={1000}>
      {(shown) => <div className="prose">{drawTokens(shown, imageOf)}</div>}
    </Capped>
  );
}
