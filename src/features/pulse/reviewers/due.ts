import { endOfWait } from '../../../core/time/clock.ts';
import { UNIT_MS } from '../../../core/time/duration.ts';
import { EXTERNAL_RULES, type Finding, MODULE_OF, type Module } from '../model/finding.ts';
import type { Reviewer } from '../model/review.ts';

const FIRST_RETRY_MS = UNIT_MS.h;
const MAX_CANDIDATES = 20;

/** A finding that opens again is a new candidate. */
export function openingOf({ id, firstRun }: Finding): string {
  return `${id} ${firstRun}`;
}

/** The findings that the rules have opened for a module, and that its reviewer has not yet been given. */
export function candidatesOf(module: Module, open: Finding[], reviewer: Reviewer | undefined): Finding[] {
  return open
    .filter(({ rule }) => MODULE_OF[rule] === module && !EXTERNAL_RULES.has(rule))
    .filter((finding) => !reviewer?.considered.includes(openingOf(finding)))
    .slice(0, MAX_CANDIDATES);
}

/** When `every` runs out. It counts from the module's last review, or else from the workflow's first run. */
export function dueAt(reviewer: Reviewer | undefined, firstRunAt: number, everyMs: number, now: number): number {
  const since = reviewer?.reviewedAt ?? firstRunAt;
  return endOfWait(since, since + everyMs, now);
}

/** Returns when a failed reviewer may be tried again. The wait doubles with each failure. */
export function retryAt(reviewer: Reviewer | undefined, everyMs: number, now: number): number {
  const { failure } = reviewer ?? {};
  if (!failure) return 0;
  return endOfWait(failure.at, failure.at + Math.min(everyMs, FIRST_RETRY_MS * 2 ** (failure.times - 1)), now);
}
