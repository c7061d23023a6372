import type { WorkflowStatus } from '../../api/types.ts';

interface Filter {
  id: string;
  label: string;
  holds(workflow: WorkflowStatus): boolean;
}

function isFailing({ recent, errors }: WorkflowStatus): boolean {
  const ending = recent.find((status) => ['succeeded', 'failed', 'blocked'].includes(status));
  return errors > 0 || ending === 'failed' || ending === 'blocked';
}

export const FILTERS: Filter[] = [
  { id: '', label: 'All', holds: () => true },
  { id: 'failing', label: 'Failing', holds: isFailing },
  { id: 'findings', label: 'With findings', holds: ({ pulse }) => pulse.open_findings > 0 },
  { id: 'waiting', label: 'Waiting', holds: ({ open_decisions }) => open_decisions > 0 },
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
