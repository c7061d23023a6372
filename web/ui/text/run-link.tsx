import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../../api/client.ts';
import { useNamed } from '../../api/queries.ts';
import type { RunHeadline } from '../../api/types.ts';
import { formatShortMoment } from '../../lib/format.ts';
import { links } from '../../lib/links.ts';

/** A run by its workflow's name and its start. One that has been pruned has only its id. */
export function RunName({ id }: { id: string }): ReactNode {
  const data = useNamed<RunHeadline>(path`/api/runs/${id}/headline`);
  return data ? `${data.workflow}, ${formatShortMoment(data.created_at)}` : id;
}

export function RunLink({ id, step }: { id: string; step?: string | null }): ReactNode {
  return (
    <Link href={links.run(id, { step })} className="underlined" title={id}>
      <RunName id={id} />
    </Link>
  );
}
