import type { RungView, StandingView } from '../types.ts';

/** Where a workflow stands towards one rung. A contract that the ladder does not lead from says nothing of it. */
export function progressOf(
  { status, owed, stuck }: StandingView,
  rung: RungView,
): 'passed' | 'stuck' | 'owed' | 'unknown' {
  if (stuck && stuck.result !== 'no_path' && stuck.to === rung.to) return 'stuck';
  if (owed.some(({ to }) => to === rung.to)) return 'owed';
  return status === 'current' || owed.length > 0 ? 'passed' : 'unknown';
}
