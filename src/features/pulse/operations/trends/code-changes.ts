import { addressOf } from '../../../../core/runs/paths.ts';
import type { PastRun } from '../../store/past-runs.ts';

/**
 * By run, the steps that ran with new code in it. Attempts are taken in the order of time. An attempt of an older run
 * is left out once a newer run has made that step: it is a late retry or follows a long wait, and mixes the YAML of
 * its own day with the scripts of another.
 */
export function codeChanges(runs: PastRun[]): Map<string, Set<string>> {
  const attempts = runs.flatMap(({ summary: { id, position }, history }) =>
    [...history.visits.values()].flatMap(({ path, attempts }) =>
      attempts.map(({ startedAt, codeHash }) => ({ run: id, position, step: addressOf(path), startedAt, codeHash })),
    ),
  );
  const latest = new Map<string, { position: number; codeHash: string }>();
  const changes = new Map<string, Set<string>>();
  for (const attempt of attempts.sort((a, b) => a.startedAt - b.startedAt)) {
    const { run, step, position, codeHash } = attempt;
    const before = latest.get(step) ?? attempt;
    if (position < before.position) continue;
    if (codeHash !== before.codeHash) changes.set(run, (changes.get(run) ?? new Set<string>()).add(step));
    latest.set(step, attempt);
  }
  return changes;
}
