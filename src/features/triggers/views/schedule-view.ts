import type { JsonObject } from '../../../core/json/json.ts';
import { isoTime } from '../../../core/time/clock.ts';
import type { Measure } from '../../../runtime/feature/views.ts';
import type { Schedule } from '../model/schedule.ts';
import type { SlotRow } from '../store/schedules.ts';

export interface ScheduleView {
  cron: string;
  timezone: string;
  overlap: Schedule['overlap'];
  catch_up: Schedule['catchUp'];
  inputs: JsonObject;
  /** Its next slot, whether or not it is paused. */
  next: string | null;
  /** How many slots were recorded as missed, or could not start, in the past seven days; and the last of them. */
  missed: number;
  last_missed: string | null;
  /** A slot that has passed with no outcome, because no scheduler has seen it yet. */
  overdue_since: string | null;
}

export interface SlotView {
  /** One slot, or the first and last of several consecutive slots that had the same outcome. */
  first: string;
  last: string;
  count: number;
  outcome: SlotRow['outcome'];
  run: string | null;
  reason: string | null;
}

export interface ScheduleDetail extends ScheduleView {
  workflow: string;
  description: string;
  paused: boolean;
  /** The next slots that will fire, so none while it is paused. */
  upcoming: string[];
  /** Newest first. */
  slots: SlotView[];
}

export interface BackfillView {
  slot: string;
  schedule: string;
  /** Null in a dry run. */
  run: string | null;
}

export interface PauseView {
  /** Null for the fleet. */
  workflow: string | null;
  paused: boolean;
  since: string | null;
  /** False if it was already paused, or already not. */
  changed: boolean;
  /** The other pauses that matter: for a workflow, that of the fleet; for the fleet, those of single workflows. */
  also_paused: string[];
  /** When a pause ends: how many events came during it. They start no run unless they are replayed. */
  paused_events: number;
}

/** What `status` shows of a workflow's triggers. */
export interface WorkflowTriggers {
  schedules: ScheduleView[];
  /** The sources of its `on`. `failures` is how many polls in a row have failed. */
  triggers: { kind: string; source: string; failures: number; silent: boolean }[];
  /** The id of its latest event, if that was refused for some fault, and not because of `overlap: skip`. */
  refused_event: string | null;
  /** True if the workflow or the whole fleet is paused. */
  paused: boolean;
  /** The soonest slot of its schedules. Null while it is paused, or while it looks like another workflow renamed. */
  next_fire: string | null;
  /** The slots of its schedules that were missed in the past seven days. */
  missed: number;
}

export function slotView({ first, last, count, outcome, run, reason }: SlotRow): SlotView {
  return { first: isoTime(first), last: isoTime(last), count, outcome, run, reason };
}

export function missedSlots(workflows: (WorkflowTriggers & { name: string })[]): Measure {
  return {
    name: 'countersign_workflow_missed_slots',
    help: "Slots of a workflow's schedules that were missed in the past seven days.",
    samples: workflows
      .filter(({ schedules }) => schedules.length > 0)
      .map(({ name, missed }) => [{ workflow: name }, missed]),
  };
}

declare module '../../../runtime/feature/views.ts' {
  interface AddedToWorkflow extends WorkflowTriggers {}
  interface WarningCodes {
    likely_rename: true;
    no_scheduler: true;
  }
  interface AddedToFleet {
    /** The whole fleet is paused. */
    paused: boolean;
  }
  interface AddedToRename {
    /** The workflow has a pause of its own, whether or not the fleet is paused. */
    paused: boolean;
  }
}
