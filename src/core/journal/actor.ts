/** Who did something. The kind comes from how the call arrived, never from a field in it. */
export interface Actor {
  kind: 'person' | 'timer' | 'agent' | 'engine';
  name: string;
  channel: string;
}

export const ENGINE: Actor = { kind: 'engine', name: 'countersign', channel: 'engine' };
export const TIMER: Actor = { kind: 'timer', name: 'timer', channel: 'timer' };

export function describeActor({ kind, name, channel }: Actor): string {
  if (kind === 'timer' || kind === 'engine') return `the ${kind}`;
  return `${name} (${kind}, ${channel})`;
}
