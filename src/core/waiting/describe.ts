import { shortPath } from '../runs/paths.ts';

// The sentences about waits that the command line, the console and MCP share.

export function describeWait({ signal, until }: { signal: string | null; until: string | null }): string {
  return [signal && `for the signal "${signal}"`, until && `until ${until}`].filter(Boolean).join(', ');
}

interface Holder {
  run: string;
  workflow: string;
  path: string;
}

export function describeHolder({ run, workflow, path }: Holder): string {
  return `"${shortPath(path)}" of ${workflow} ${run}`;
}

export function describeLockWait({
  name,
  holder,
  ahead,
}: {
  name: string;
  holder: Holder | null;
  ahead: number;
}): string {
  const held = holder ? `, which ${describeHolder(holder)} holds` : '';
  return `for the lock "${name}"${held}${ahead > 0 ? ` (${ahead} more ahead of it)` : ''}`;
}
