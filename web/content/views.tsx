import type { ReactNode } from 'react';
import { Csv } from './csv.tsx';
import { Diff } from './diff.tsx';
import { Grid } from './grid.tsx';
import { Json } from './json.tsx';
import { recordsOf } from './json-text.ts';
import { LONGEST_MARKDOWN, Markdown } from './markdown.tsx';
import type { ImageFinder } from './markdown-tokens.tsx';
import { PlainText } from './plain-text.tsx';

export function isImage(name: string): boolean {
  return /\.(png|jpe?g|gif|webp|avif|svg)$/i.test(name);
}

export interface ShownFile {
  name: string;
  /** Null if it is not text. */
  text: string | null;
  /** Where the whole of it is. */
  url: string | undefined;
  /** The extension to go by, if its name has none. */
  format?: string | undefined;
}

/** The ways to show a file, by their labels, with the best first. HTML has only its source. */
export function viewsOf({ name, text, url, format }: ShownFile, imageOf?: ImageFinder): [string, ReactNode][] {
  const extension = format ?? name.split('.').at(-1)?.toLowerCase();
  const views: Record<string, ReactNode> = {};
  if (url && isImage(name)) views.Image = <img className="picture" src={url} alt={name} />;
  if (!text) return Object.entries(views);
  if (extension === 'md' || extension === 'markdown') {
    if (text.length <= LONGEST_MARKDOWN) views.Rendered = <Markdown text={text} imageOf={imageOf} />;
  } else if (extension === 'csv' || extension === 'tsv') views.Table = <Csv format={extension} text={text} />;
  else if (extension === 'diff' || extension === 'patch') return [['Diff', <Diff key={name} text={text} />]];
  else if (extension === 'json' || /^\s*[[{]/.test(text)) {
    const records = recordsOf(text);
    if (records) views.Table = <Grid rows={records} />;
    views.JSON = <Json text={text} />;
  }
  if (!views.JSON) views.Source = <PlainText text={text} />;
  return Object.entries(views);
}
