import type { Recorded } from '../../../core/journal/events.ts';
import { PROJECT_STREAM, workflowStream } from '../../../core/journal/streams.ts';

/** These are in a workflow's stream, or in the project's when the whole fleet is paused. */
export type PauseEvent = { type: 'pause.began' } | { type: 'pause.ended' };

/** A stream's latest pause. `endedAt` is null while it lasts. */
export interface Pause {
  stream: string;
  beganAt: number;
  endedAt: number | null;
}

export function isPauseEvent(event: Recorded): event is Recorded<PauseEvent> {
  return event.type.startsWith('pause.');
}

export function evolvePause(stream: string, before: Pause | undefined, { type, at }: Recorded<PauseEvent>): Pause {
  return type === 'pause.began'
    ? { stream, beganAt: at, endedAt: null }
    : { stream, beganAt: before?.beganAt ?? at, endedAt: at };
}

/** Whether a workflow is paused now, by itself or with the fleet. */
export function isPaused(pauses: Pause[], workflow: string): boolean {
  const streams = [PROJECT_STREAM, workflowStream(workflow)];
  return pauses.some(({ stream, endedAt }) => endedAt === null && streams.includes(stream));
}
