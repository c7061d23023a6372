import { addressOf } from '../../../../core/runs/paths.ts';
import type { PastRun } from '../../store/past-runs.ts';

/**
 * For each run, the steps that ran with new code in it. An older run's attempt is left out if a newer run has already
 * executed that step, because such a late attempt combines the older run's YAML with newer scripts.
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
