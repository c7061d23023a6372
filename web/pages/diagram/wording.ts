import type { OutlineRoute, OutlineStep } from '../../api/types.ts';

const WAITS: Record<string, string> = {
  duration: 'Waits a while',
  until: 'Waits until a time',
  signal: 'Waits for a signal',
};

/** What a step does, in a few words. */
export function captionOf(step: OutlineStep): string {
  const { subject } = step;
  switch (step.kind) {
    case 'run':
      return 'Script';
    case 'agent':
      return subject === 'default' ? 'Agent' : `Agent ${subject}`;
    case 'checkout':
      return 'Checks out a repository';
    case 'checkpoint':
      return 'Gate';
    case 'workflow':
      return `Runs ${subject}`;
    case 'wait':
      return WAITS[subject ?? ''] ?? 'Waits';
    case 'set':
      return 'Sets variables';
    case 'goto':
      return 'Jump';
    case 'stop':
      return `Ends as ${subject}`;
    case 'group':
      return captionOfGroup(step);
  }
}

function captionOfGroup({ loop, condition, parallel, independent }: OutlineStep): string {
  if (loop === null) return parallel ? 'In parallel' : 'In order';
  if (loop !== 'for_each') return `Repeats ${loop} ${condition}`;
  return ['For each item', independent && 'independently', parallel && parallel > 1 && `${parallel} at a time`]
    .filter(Boolean)
    .join(', ');
}

export function destinationOf({ effect, to }: OutlineRoute): string {
  return effect === 'goto' ? `goes to “${to?.split('/').at(-1)}”` : effect === 'stop' ? 'stops' : 'goes on';
}
