import type { Actor } from '../../core/access/actor.ts';
import type { Recorded } from '../../core/journal/events.ts';
import { isoTime } from '../../core/time/clock.ts';

/** Says what happened and to what. It carries nothing that a step wrote: for that, read the thing that it names. */
export interface LiveEvent {
  type: string;
  at: string;
  actor: Actor;
  /** The event's place in the journal. */
  stream: string;
  seq: number;
  workflow: string | null;
  run: string | null;
  /** A visit's path. */
  path: string | null;
  decision: string | null;
  finding: string | null;
  status: string | null;
}

type Origin = Pick<LiveEvent, 'stream' | 'workflow' | 'run'>;

/** For events that follow one another in a stream, after its event number `seq`. */
export function liveEvents(events: Recorded[], seq: number, { stream, workflow, run }: Origin): LiveEvent[] {
  return events.map((event, index) => {
    const named: Record<string, unknown> =
      event.type === 'decision.opened' ? { ...event.question, decision: event.question.id } : { ...event };
    const field = (name: string): string | null => (typeof named[name] === 'string' ? named[name] : null);
    return {
      type: event.type,
      at: isoTime(event.at),
      actor: event.actor,
      stream,
      seq: seq + index + 1,
      workflow: workflow ?? field('workflow'),
      run: run ?? field('run'),
      path: field('path'),
      decision: field('decision'),
      finding: field('finding'),
      status: field('status'),
    };
  });
}
