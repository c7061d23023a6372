/** Who did something. `kind` is derived from how the call arrived, and a caller can never choose it. */
export interface Actor {
  kind: 'person' | 'program' | 'timer' | 'agent' | 'engine';
  name: string;
  channel: string;
}

/** An actor who is shown a decision, or answers one. */
export interface Viewer extends Actor {
  /** The browser session, token, link or MCP connection that they use. It tells apart callers who share a name. */
  via?: string | undefined;
}

/** The kinds of actor that `answer_by` can admit. */
export const ANSWERERS = ['person', 'agent', 'program'] as const;
export type Answerer = (typeof ANSWERERS)[number];

export const ENGINE: Actor = { kind: 'engine', name: 'countersign', channel: 'engine' };
export const TIMER: Actor = { kind: 'timer', name: 'timer', channel: 'timer' };

export function describeActor({ kind, name, channel }: Actor): string {
  if (kind === 'timer' || kind === 'engine') return `the ${kind}`;
  return `${name} (${kind}, ${channel})`;
}
