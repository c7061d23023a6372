/** The time between the end of a run or a visit and the moment at which it is reopened. */
export function idleSince(finishedAt: number | null, reopenedAt: number): number {
  return finishedAt === null ? 0 : Math.max(0, reopenedAt - finishedAt);
}

/** How long a run or a visit took. Waits count, but the time between an end and a retry does not. */
export function durationOf(startedAt: number, end: { finishedAt: number | null; idleMs: number }): number | null {
  return end.finishedAt === null ? null : Math.max(0, end.finishedAt - startedAt - end.idleMs);
}
