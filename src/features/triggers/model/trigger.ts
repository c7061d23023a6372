import type { RunCause } from '../../../core/runs/run-cause.ts';
import type { Compiled } from '../../../core/workflow/compile/compile.ts';
import { SCHEDULE_KEYS, type Schedule, schedulesOf } from './schedule.ts';

/**
 * Something in a workflow's file that starts runs of it. To add a kind, add its member here. The compiler then lists
 * each table and switch that lacks it: for reading the file, checking it, recording the run, the views and the worker.
 */
export type Trigger = Schedule;

export type TriggerKind = Trigger['kind'];

type TriggerOf<Kind extends TriggerKind> = Extract<Trigger, { kind: Kind }>;

/** The keys at the top of a workflow's file that declare triggers. */
export const TRIGGER_KEYS = { ...SCHEDULE_KEYS };

const READERS: { [Kind in TriggerKind]: (compiled: Compiled) => TriggerOf<Kind>[] } = {
  schedule: schedulesOf,
};

export function declaresTriggers({ spec }: Compiled): boolean {
  return Object.keys(TRIGGER_KEYS).some((key) => key in spec);
}

/** The triggers of a workflow that has no errors. */
export function triggersOf(compiled: Compiled): Trigger[] {
  return Object.values(READERS).flatMap((read) => read(compiled));
}

export function ofKind<Kind extends TriggerKind>(kind: Kind, triggers: Trigger[] = []): TriggerOf<Kind>[] {
  return triggers.filter((trigger): trigger is TriggerOf<Kind> => trigger.kind === kind);
}

/** What a run records of the trigger that started it. */
export function causeOf(trigger: Trigger): RunCause {
  switch (trigger.kind) {
    case 'schedule':
      return { kind: 'schedule', variant: trigger.variant || undefined };
  }
}

declare module '../../../core/runs/run-cause.ts' {
  interface RunCauses {
    schedule: { kind: 'schedule'; variant: string | undefined };
  }
}

declare module '../../../host/project/workflows/workflow-cache.ts' {
  interface Listing {
    /** Empty if the workflow has errors. */
    triggers: Trigger[];
  }
}
