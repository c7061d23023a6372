import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { IMMUTABLE } from '../../api/cache.ts';
import { get, path } from '../../api/client.ts';
import type { RunHeadline } from '../../api/types.ts';
import { formatShortMoment } from '../../lib/format.ts';
import { links } from '../../lib/links.ts';

/** A run by its workflow's name and its start. One that has been pruned has only its id. */
export function RunName({ id }: { id: string }): ReactNode {
  const url = path`/api/runs/${id}/headline`;
  const { data } = useQuery({ queryKey: [url], queryFn: () => get<RunHeadline>(url), ...IMMUTABLE });
  return data ? `${data.workflow}, ${formatShortMoment(data.created_at)}` : id;
}

export function RunLink({ id, step }: { id: string; step?: string | null }): ReactNode {
  return (
    <Link href={links.run(id, { step })} className="underlined" title={id}>
      <RunName id={id} />
    </Link>
  );
}
