import type { Compiled } from '../../../core/workflow/compile/compile.ts';
import type { Listing } from '../../../host/project/workflows/workflow-cache.ts';
import type { EventFacts } from './on/event-record.ts';
import { type EventTrigger, eventTriggersOf } from './on/event-trigger.ts';
import { ON_KEYS } from './on/on-schema.ts';
import { SCHEDULE_KEYS, type Schedule, schedulesOf } from './schedule.ts';

/** Something in a workflow's file that starts runs of it. */
type Trigger = Schedule | EventTrigger;
type TriggerOf<Kind extends Trigger['kind']> = Extract<Trigger, { kind: Kind }>;

interface TriggerListing {
  /** Empty if the workflow has errors. */
  schedules: Schedule[];
  /** These are read even if the workflow has errors, so that its events can be recorded as refused. */
  eventTriggers: EventTrigger[];
}

/** The keys at the top of a workflow's file that declare triggers. */
export const TRIGGER_KEYS = { ...SCHEDULE_KEYS, ...ON_KEYS };

export function declaresTriggers({ spec }: Compiled): boolean {
  return Object.keys(TRIGGER_KEYS).some((key) => key in spec);
}

export function listTriggers(compiled: Compiled | undefined, hasErrors: boolean): TriggerListing {
  return {
    schedules: compiled && !hasErrors ? schedulesOf(compiled) : [],
    eventTriggers: compiled ? eventTriggersOf(compiled) : [],
  };
}

export function ofKind<Kind extends Trigger['kind']>(kind: Kind, triggers: Trigger[]): TriggerOf<Kind>[] {
  return triggers.filter((trigger): trigger is TriggerOf<Kind> => trigger.kind === kind);
}

/** The triggers that an event is offered to, in the order of the file. */
export function triggersFor(listing: Listing | undefined, { source, verifiedBy }: EventFacts): EventTrigger[] {
  return (listing?.eventTriggers ?? []).filter(
    (trigger) => trigger.source === source && (trigger.kind !== 'webhook' || verifiedBy?.includes(trigger.secret)),
  );
}

declare module '../../../core/runs/run-cause.ts' {
  interface RunCauses {
    schedule: { kind: 'schedule'; variant: string | undefined; slot: number };
    event: { kind: EventTrigger['kind']; untrusted: string[]; masks: string[] };
  }
}

declare module '../../../host/project/workflows/workflow-cache.ts' {
  interface Listing extends TriggerListing {}
}
