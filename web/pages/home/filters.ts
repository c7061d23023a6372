import type { WorkflowStatus } from '../../api/types.ts';

interface Filter {
  id: string;
  label: string;
  holds(workflow: WorkflowStatus): boolean;
}

export function isFailing({ failing, errors }: WorkflowStatus): boolean {
  return failing === true || errors > 0;
}

export const FILTERS: Filter[] = [
  { id: '', label: 'All', holds: () => true },
  { id: 'failing', label: 'Failing', holds: isFailing },
  { id: 'findings', label: 'With findings', holds: ({ pulse }) => pulse.open_findings > 0 },
  {
    id: 'waiting',
    label: 'Waiting',
    holds: ({ open_decisions, recent }) => open_decisions > 0 || recent.includes('waiting'),
  },
  { id: 'running', label: 'Running', holds: ({ recent }) => recent.includes('running') || recent.includes('queued') },
  { id: 'paused', label: 'Paused', holds: ({ paused, schedules }) => paused && schedules.length > 0 },
];

/** Every word must be in its name, its description or its contract. */
export function search(workflows: WorkflowStatus[], text: string): WorkflowStatus[] {
  const words = text.toLowerCase().split(/\s+/);
  return workflows.filter(({ name, description, contract }) => {
    const known = [name, description, contract].join(' ').toLowerCase();
    return words.every((word) => known.includes(word));
  });
}
