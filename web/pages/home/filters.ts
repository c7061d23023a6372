import type { WorkflowStatus } from '../../api/types.ts';
import type { WorkflowFilter } from '../../features/slots.ts';
import { FEATURES } from '../../features.ts';

export function isFailing({ failing, errors }: WorkflowStatus): boolean {
  return failing === true || errors > 0;
}

const BUILT_IN: WorkflowFilter[] = [
  { id: '', label: 'All', matches: () => true },
  { id: 'failing', label: 'Failing', matches: isFailing },
  {
    id: 'waiting',
    label: 'Waiting',
    matches: ({ open_decisions, recent }) => open_decisions > 0 || recent.includes('waiting'),
  },
  { id: 'running', label: 'Running', matches: ({ recent }) => recent.includes('running') || recent.includes('queued') },
];

const ADDED = FEATURES.flatMap(({ home }) => home?.filters ?? []);

export const FILTERS = BUILT_IN.flatMap((filter) => [filter, ...ADDED.filter(({ after }) => after === filter.label)]);

/** A workflow matches if every word of the text is in its name, its description or its contract. */
export function search(workflows: WorkflowStatus[], text: string): WorkflowStatus[] {
  const words = text.toLowerCase().split(/\s+/);
  return workflows.filter(({ name, description, contract }) => {
    const known = [name, description, contract].join(' ').toLowerCase();
    return words.every((word) => known.includes(word));
  });
}
