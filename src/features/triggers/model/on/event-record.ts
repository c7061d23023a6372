import type { Recorded } from '../../../../core/journal/events.ts';
import type { Alert } from '../../../../runtime/feature/reports.ts';
import type { Overlap } from '../overlap.ts';
import type { EventTrigger } from './event-trigger.ts';

export const OUTCOMES = ['started', 'repeat', 'passed_over', 'paused', 'refused'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export type RefusalCode =
  'bad_event' | 'bad_when' | 'bad_input' | 'broken' | 'likely_rename' | 'overlap' | 'queue_full';

/** The outcome of an event that starts no run. The `run` of a repeat is the one that the first event started. */
export type NoRun = { reason: string } & (
  | { outcome: 'repeat'; run?: string }
  | { outcome: 'passed_over' | 'paused' }
  | { outcome: 'refused'; code: RefusalCode }
);

export type Verdict = NoRun | { outcome: 'started'; run: string; overlap: Overlap };

/** What is known of an event as it arrives, and is kept with its outcome. */
export interface EventFacts {
  workflow: string;
  kind: EventTrigger['kind'];
  source: string;
  /** One line that tells this event from the others of its source. */
  summary: string;
  /** A hash of what identifies the event, if anything does. It is the same for each redelivery. */
  key?: string | undefined;
  /** Set if no part of the payload came from outside the project. */
  isTrusted?: boolean | undefined;
  /** For a delivery, the names of the secrets that verified it. Only triggers with one of these may have it. */
  verifiedBy?: string[] | undefined;
  /** The names of secrets that the payload may contain, beyond the workflow's own. */
  masks?: string[] | undefined;
  replayOf?: string | undefined;
}

/** An event and its one outcome. Its payload is stored apart from the journal, so that it can be deleted. */
export type EventRecord = EventFacts &
  Verdict & {
    type: 'trigger.received';
    id: string;
    payloadHash: string | null;
    /** Set on a refusal that a person is told of. */
    alerts?: true | undefined;
  };

type PollEvent = { workflow: string; source: string; run: string } & (
  | { type: 'poll.failing'; error: string }
  | { type: 'poll.recovered' }
);

export function isEventRecord(event: Recorded): event is Recorded<EventRecord> {
  return event.type === 'trigger.received';
}

export function eventAlert(event: Recorded): Alert | undefined {
  if (event.type === 'poll.failing' || event.type === 'poll.recovered') {
    const { type, workflow, source, run } = event;
    const [state, text] =
      type === 'poll.failing' ? ['keeps failing', event.error] : ['works again', 'It printed a list.'];
    return { type, title: `${workflow}: its poll ${state}`, text: `${source}\n${text}`, workflow, run, subject: run };
  }
  if (!isEventRecord(event) || event.outcome !== 'refused' || !event.alerts) return undefined;
  const { workflow, source, summary, reason, id } = event;
  const text = `${source}: ${summary}\n${reason}\nOnce that is fixed, run it again with: countersign replay ${id}`;
  return { type: 'event.refused', title: `${workflow} refused an event`, text, workflow, run: null, subject: id };
}

declare module '../../../../core/journal/events.ts' {
  interface EventsByTopic {
    triggerEvents: EventRecord | PollEvent;
  }
}

declare module '../../../../core/journal/id-kinds.ts' {
  interface IdKinds {
    event: true;
  }
}

declare module '../../../../runtime/feature/reports.ts' {
  interface AlertTypes {
    'event.refused': true;
    'poll.failing': true;
    'poll.recovered': true;
  }
}
