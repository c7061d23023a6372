import type { DecisionView } from '../../api/types.ts';

export const KINDS: Record<DecisionView['kind'], string> = {
  checkpoint: 'Checkpoint',
  yield: 'An agent waits',
  request: 'An agent asks',
  once: 'Second start',
  code: 'Changed code',
  drift: 'Drift',
  upgrade: 'Blocked upgrade',
  repair: 'Repair',
  failure: 'Failed request',
};

export function optionOf({ options }: DecisionView, id: string | null): DecisionView['options'][number] | undefined {
  return options.find((option) => option.id === id);
}
