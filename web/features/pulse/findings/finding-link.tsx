import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../../../api/client.ts';
import { useNamed } from '../../../api/queries.ts';
import type { FindingView } from '../types.ts';

/** A finding by its rule and its step. An id that names no finding is left as text. */
export function FindingLink({ id }: { id: string }): ReactNode {
  const data = useNamed<FindingView>(path`/api/findings/${id}`);
  if (!data) return id;
  return (
    <Link href={path`/findings/${id}`} className="underlined" title={id}>
      {data.step ? `${data.rule} in ${data.step}` : data.rule}
    </Link>
  );
}
