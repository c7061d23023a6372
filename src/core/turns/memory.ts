import type { Actor } from '../access/actor.ts';
import { sha256 } from '../hash.ts';
import type { Recorded } from '../journal/events.ts';
import type { IdKind } from '../journal/id-kinds.ts';
import type { Origin } from './turn-events.ts';

export type Retractable = Exclude<IdKind, 'run'>;

/**
 * What a turn records for the turns of later runs. These go in the workflow's stream, except for
 * `memory.agent_limited`.
 */
export type MemoryEvent =
  | { type: 'memory.learned'; learning: string; text: string; origin: Origin }
  | { type: 'memory.retracted'; subject: string; of: Retractable; why: string }
  | { type: 'memory.check_failed'; origin: Origin; error: string }
  | { type: 'memory.check_passed'; origin: Origin }
  /**
   * The answer to an agent's request was put in a run's prompts. `spent` is set once an agent has had the chance to
   * read it.
   */
  | { type: 'memory.answer_given'; decision: string; run: string; spent: boolean }
  /** A person has stated a workflow's original name. For a new workflow, that is its current name. */
  | { type: 'memory.first_named'; workflow: string; name: string }
  | { type: 'memory.agent_limited'; agent: string; until: number };

type Entry<Kind, Facts> = Facts & { kind: Kind; id: string; at: number; by: Actor };

export type Learning = Entry<'learning', { text: string; origin: Origin }>;
export type Retraction = Entry<'retraction', { subject: string; of: Retractable; why: string }>;

export type Memory =
  | Learning
  | Retraction
  | Entry<'failed_check', { origin: Origin; error: string }>
  | Entry<'delivery', { decision: string; run: string; spent: boolean }>
  | Entry<'first_name', { name: string }>
  | Entry<'usage_limit', { agent: string; until: number }>;

export const memoryId = {
  retraction: (subject: string): string => `retraction:${subject}`,
  /** A failed check is stored for each step and loop item, so that a pass on another item does not clear it. */
  failedCheck: ({ workflow, address, item }: Origin): string =>
    `check:${sha256(JSON.stringify([workflow, address, item]))}`,
  delivery: (decision: string): string => `delivery:${decision}`,
  firstName: (workflow: string): string => `name:${workflow}`,
  usageLimit: (agent: string): string => `usage:${agent}`,
};

export function isMemoryEvent<E extends { type: string }>(event: E): event is E & MemoryEvent {
  return event.type.startsWith('memory.');
}

/** The entry that an event sets, or undefined for one that it removes. The store and `audit` both use this function. */
export function memoryAfter(event: Recorded<MemoryEvent>): [id: string, entry: Memory | undefined] {
  const { at, actor: by } = event;
  const set = (entry: Memory): [string, Memory] => [entry.id, entry];
  switch (event.type) {
    case 'memory.learned':
      return set({ kind: 'learning', id: event.learning, at, by, text: event.text, origin: event.origin });
    case 'memory.retracted': {
      const { subject, of, why } = event;
      return set({ kind: 'retraction', id: memoryId.retraction(subject), at, by, subject, of, why });
    }
    case 'memory.check_failed': {
      const { origin, error } = event;
      return set({ kind: 'failed_check', id: memoryId.failedCheck(origin), at, by, origin, error });
    }
    case 'memory.check_passed':
      return [memoryId.failedCheck(event.origin), undefined];
    case 'memory.answer_given': {
      const { decision, run, spent } = event;
      return set({ kind: 'delivery', id: memoryId.delivery(decision), at, by, decision, run, spent });
    }
    case 'memory.first_named':
      return set({ kind: 'first_name', id: memoryId.firstName(event.workflow), at, by, name: event.name });
    case 'memory.agent_limited': {
      const { agent, until } = event;
      return set({ kind: 'usage_limit', id: memoryId.usageLimit(agent), at, by, agent, until });
    }
  }
}
