import type { DecisionView } from '../../api/types.ts';

export function optionOf({ options }: DecisionView, id: string | null): DecisionView['options'][number] | undefined {
  return options.find((option) => option.id === id);
}
