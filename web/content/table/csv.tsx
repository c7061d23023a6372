import type { ReactNode } from 'react';
import { Skeleton } from '../../ui/feedback/skeleton.tsx';
import { useParsed } from '../parsing/use-parsed.ts';
import { PlainText } from '../plain-text.tsx';
import { Grid } from './grid.tsx';

const MAX_COLUMNS = 200;

export function Csv({ format, text }: { format: 'csv' | 'tsv'; text: string }): ReactNode {
  const rows = useParsed(format, text);
  if (rows === undefined) return <Skeleton />;
  return rows?.every((row) => row.length <= MAX_COLUMNS) ? <Grid rows={rows} /> : <PlainText text={text} />;
}
