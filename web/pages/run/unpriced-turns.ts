import type { StepView } from '../../api/types.ts';

/** How many turns of some steps have ended without reporting a cost. */
export function unpricedTurns(steps: StepView[]): number {
  const turns = steps.flatMap(({ kind, history }) => (kind === 'agent' ? history : []));
  return turns.filter(({ finished_at, usage }) => finished_at && (usage?.cost_usd ?? null) === null).length;
}
