import type { ReactNode } from 'react';
import { reveal } from '../../lib/core.ts';
import { Skeleton } from '../../ui/feedback/skeleton.tsx';
import { useParsed } from '../parsing/use-parsed.ts';
import { PlainText } from '../plain-text.tsx';
import { Grid } from './grid.tsx';

export function Csv({ text }: { text: string }): ReactNode {
  const table = useParsed('table', text);
  if (table === undefined) return <Skeleton />;
  if (table === null) return <PlainText text={text} />;
  return (
    <>
      {table.titles.length > 0 && <p className="table-titles pre-wrap">{reveal(table.titles.join('\n'))}</p>}
      <Grid rows={[table.header, ...table.rows]} />
    </>
  );
}
