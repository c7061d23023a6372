import type { ReactNode } from 'react';
import { withSessionKey } from '../../api/client.ts';
import { Diff } from '../diff/diff.tsx';
import { Json } from '../json/json.tsx';
import { recordsOf } from '../json/json-text.ts';
import { MAX_MARKDOWN_LENGTH, Markdown } from '../markdown/markdown.tsx';
import type { ImageFinder } from '../markdown/markdown-tokens.tsx';
import { Csv } from '../table/csv.tsx';
import { Grid } from '../table/grid.tsx';
import { Source } from './source.tsx';

export function isImage(name: string): boolean {
  return /\.(png|jpe?g|gif|webp|avif|svg)$/i.test(name);
}

export interface ShownFile {
  name: string;
  /** Null for a binary file. */
  text: string | null;
  /** The URL of the whole file. */
  url: string | undefined;
  /** The extension that chooses the views, for a file whose name has none. */
  format?: string | undefined;
}

/** The ways to show a file, by their labels, with the best first. HTML has only its source. */
export function viewsOf({ name, text, url, format }: ShownFile, imageOf?: ImageFinder): [string, ReactNode][] {
  const extension = format ?? name.split('.').at(-1)?.toLowerCase();
  const views: Record<string, ReactNode> = {};
  if (url && isImage(name)) views.Image = <img className="picture" src={withSessionKey(url)} alt={name} />;
  if (!text) return Object.entries(views);
  if (extension === 'md' || extension === 'markdown') {
    if (text.length <= MAX_MARKDOWN_LENGTH) views.Rendered = <Markdown text={text} imageOf={imageOf} />;
  } else if (extension === 'csv' || extension === 'tsv') views.Table = <Csv text={text} />;
  else if (extension === 'diff' || extension === 'patch') return [['Diff', <Diff key={name} text={text} />]];
  else if (extension === 'json' || /^\s*[[{]/.test(text)) {
    const records = recordsOf(text);
    if (records) views.Table = <Grid rows={records} />;
    views.JSON = <Json text={text} />;
  }
  views.Source = <Source text={text} />;
  return Object.entries(views);
}
