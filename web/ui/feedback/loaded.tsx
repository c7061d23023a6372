import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { ApiError } from '../../api/client.ts';
import { Empty } from './empty.tsx';
import { Problems } from './problems.tsx';
import { Skeleton } from './skeleton.tsx';

interface Props<T> {
  query: { data: T | undefined; error: Error | null; refetch(): unknown };
  children(data: T): ReactNode;
}

/** Shows a query's loading and error states. Data that has loaded stays on the page if a refetch fails. */
export function Loaded<T>({ query: { data, error, refetch }, children }: Props<T>): ReactNode {
  if (data !== undefined) return children(data);
  if (!error) return <Skeleton />;
  const { status = 0, hint = null, problems = [] } = error instanceof ApiError ? error : {};
  if (problems.length > 0) return <Problems problems={problems} />;
  return (
    <div role="alert">
      <Empty icon={status === 404 ? 'search' : 'warning'} title={error.message}>
        {hint && <p>{hint}</p>}
        {status === 404 ? (
          <Link href="/" className="button">
            Go to Home
          </Link>
        ) : (
          <button type="button" className="button" onClick={() => refetch()}>
            Try again
          </button>
        )}
      </Empty>
    </div>
  );
}
