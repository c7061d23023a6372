import type { RungView, UpgradeStatusView } from '../types.ts';

/** A workflow's progress on one rung. It is `unknown` if the ladder has no path from the workflow's contract. */
export function progressOf(
  { status, owed, stuck }: UpgradeStatusView,
  rung: RungView,
): 'passed' | 'stuck' | 'owed' | 'unknown' {
  if (stuck && stuck.result !== 'no_path' && stuck.to === rung.to) return 'stuck';
  if (owed.some(({ to }) => to === rung.to)) return 'owed';
  return status === 'current' || owed.length > 0 ? 'passed' : 'unknown';
}
