import type { RunHistory, VisitRecord } from './run-history.ts';

/**
 * The visit whose failure ended a run, followed down through its groups and loop items. Failures that `on_error` or
 * `retry` handled are passed over, and so are those of `finally` steps that came after it.
 */
export function failedVisit({ visits, loops }: RunHistory): VisitRecord | undefined {
  const failures = [...visits.values()].filter((visit) => reasonOf(visit) !== undefined);
  const causeIn = (group: VisitRecord | undefined): VisitRecord | undefined => {
    const inside = failures.filter(({ path }) => groupPathOf(path) === (group?.path ?? ''));
    if (!group) return inside[0];
    const results = loops.get(group.path)?.results;
    if (!results) return inside.findLast((visit) => reasonOf(visit) === reasonOf(group));
    return inside.find(({ path }) => results.get(Number(/(\d+)\]\/[^/]*$/.exec(path)?.[1]))?.status === 'failed');
  };
  let found: VisitRecord | undefined;
  for (let cause = causeIn(undefined); cause; cause = causeIn(cause)) found = cause;
  return found;
}

/** Undefined unless the visit ended its list as failed. */
function reasonOf({ exit }: VisitRecord): string | null | undefined {
  return exit?.type === 'end' && exit.status === 'failed' ? exit.reason : undefined;
}

/** The path of the visit to the group that a visit is in: `each#1` for `each#1[3]/fetch#2`. */
function groupPathOf(path: string): string {
  return path.replace(/(^|(\[\d+\])?\/)[^/]*$/, '');
}
