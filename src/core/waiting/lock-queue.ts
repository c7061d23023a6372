import { shortPath } from '../runs/paths.ts';

/** A request for a lock that has not been released. */
export interface LockRequest {
  run: string;
  path: string;
  request: number;
  name: string;
  key: string;
  inside: string[];
  /** Null while it waits. */
  grantedAt: number | null;
}

/** Names a visit among those of every run. */
export function visitId({ run, path }: { run: string; path: string }): string {
  return `${run} ${path}`;
}

/** The ids of a visit and of the groups around it: `each#1[3]/fetch#1` is inside `each#1`. */
export function visitIdsAround({ run, path }: { run: string; path: string }): string[] {
  return [...path.matchAll(/#\d+/g)].map((end) => visitId({ run, path: path.slice(0, end.index + end[0].length) }));
}

/**
 * The next reply to give, if any is due. `queue` has the open requests, oldest first. A lock that nobody holds goes to
 * its oldest request. Only when no lock is free is a deadlock broken, by refusing the newest request that is part of it.
 */
export function nextReply<R extends LockRequest>(queue: R[]): { to: R; error?: string } | undefined {
  const holders = new Map(queue.filter(({ grantedAt }) => grantedAt !== null).map((held) => [held.key, held]));
  const first = queue.find(({ key }) => !holders.has(key));
  if (first) return { to: first };

  const waiters = queue.filter(({ grantedAt }) => grantedAt === null);
  const keysByHolder = new Map([...holders.values()].map((held) => [visitId(held), held.key]));
  const waitersInside = new Map<string, R[]>();
  for (const waiter of waiters)
    for (const key of waiter.inside.flatMap((id) => keysByHolder.get(id) ?? []))
      waitersInside.get(key)?.push(waiter) ?? waitersInside.set(key, [waiter]);

  for (const waiter of waiters.reverse()) {
    const cycle = pathBackTo(waiter, [waiter], waitersInside, new Set());
    if (cycle) return { to: waiter, error: describeDeadlock(cycle, holders) };
  }
  return undefined;
}

/** Follows each request to the requests that its lock's holder waits for, until that leads back to `start`. */
function pathBackTo<R extends LockRequest>(
  start: R,
  path: R[],
  waitersInside: Map<string, R[]>,
  seen: Set<string>,
): R[] | undefined {
  const { key } = path.at(-1) as R;
  if (seen.has(key)) return undefined;
  seen.add(key);
  for (const waiter of waitersInside.get(key) ?? []) {
    const cycle = waiter === start ? path : pathBackTo(start, [...path, waiter], waitersInside, seen);
    if (cycle) return cycle;
  }
  return undefined;
}

function describeDeadlock(cycle: LockRequest[], holders: Map<string, LockRequest>): string {
  const links = cycle.map(({ key, name }) => {
    const { run, path } = holders.get(key) as LockRequest;
    return `the lock "${name}", which "${shortPath(path)}" of ${run} holds`;
  });
  return cycle.length === 1
    ? `Deadlock: it needs ${links[0]} around it. Remove one of the two locks, or give them different names.`
    : `Deadlock: it needs ${links.join(' while it waits for ')} around this step. Take locks in the same order everywhere.`;
}
