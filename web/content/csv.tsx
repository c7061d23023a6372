import type { ReactNode } from 'react';
import { Skeleton } from '../ui/skeleton.tsx';
import { Grid } from './grid.tsx';
import { PlainText } from './plain-text.tsx';
import { useParsed } from './use-parsed.ts';

const WIDEST = 200;

export function Csv({ format, text }: { format: 'csv' | 'tsv'; text: string }): ReactNode {
  const rows = useParsed(format, text);
  if (rows === undefined) return <Skeleton />;
  return rows?.every((row) => row.length <= WIDEST) ? <Grid rows={rows} /> : <PlainText text={text} />;
}
