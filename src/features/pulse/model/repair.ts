import type { Event, Recorded } from '../../../core/journal/events.ts';
import type { CheckResult } from '../../../core/runs/evidence.ts';
import type { EvidenceRef } from '../../../core/runs/run-events.ts';
import type { Change } from '../../../core/staging/promotion.ts';

/** `stale`: the files or the evidence changed before it could go live. */
export type RepairStatus = 'working' | 'failed' | 'proposed' | 'rejected' | 'stale' | 'applied' | 'rolled_back';

/** One run of a step with a candidate in place of its code, offline and in a copy. */
export interface Trial {
  /** `inconclusive`: the old code, which works in real runs, fails there too. `skipped`: there is no sandbox. */
  result: 'passed' | 'failed' | 'inconclusive' | 'skipped';
  reason: string | null;
  run: string | null;
  checks: CheckResult[];
}

/** What is known of a repair once its agent's turn has ended. */
export interface RepairFacts {
  /** Why it did not go live, or what it waits for. */
  reason: string | null;
  /** The agent's own account, which nothing has checked. */
  summary: string | null;
  changes: Change[];
  diff: EvidenceRef | null;
  trial: Trial | null;
  decision: string | null;
  /** From the workflow's folder. */
  backup: string | null;
}

export interface Repair extends RepairFacts {
  /** The id of the run in which the agent took its turn. */
  id: string;
  workflow: string;
  finding: string;
  /** The step's address. */
  step: string;
  agent: string;
  status: RepairStatus;
  startedAt: number;
  movedAt: number;
}

/** These are in the workflow's stream. */
export type RepairEvent =
  | ({ type: 'repair.started' } & Pick<Repair, 'id' | 'workflow' | 'finding' | 'step' | 'agent'>)
  | { type: 'repair.moved'; id: string; status: RepairStatus; facts: Partial<RepairFacts> };

export function isRepairEvent<E extends Event>(event: E): event is E & RepairEvent {
  return event.type.startsWith('repair.');
}

/** Applies one event to a repair. The store and `audit` both use this, so they cannot disagree. */
export function evolveRepair(repair: Repair | undefined, event: Recorded<RepairEvent>): Repair {
  if (event.type === 'repair.started') {
    const { id, workflow, finding, step, agent, at } = event;
    const unknown = { reason: null, summary: null, changes: [], diff: null, trial: null, decision: null, backup: null };
    return { id, workflow, finding, step, agent, status: 'working', startedAt: at, movedAt: at, ...unknown };
  }
  if (!repair) throw new Error(`The journal moves the repair ${event.id}, which was never started.`);
  return { ...repair, ...event.facts, status: event.status, movedAt: event.at };
}

export type RepairTask =
  | { kind: 'repair'; finding: string; agent: string | null; note: string | null }
  | { kind: 'roll_back'; finding: string; repair: string };

declare module '../../../core/journal/events.ts' {
  interface EventsByTopic {
    repairs: RepairEvent;
  }
}

declare module '../../../core/runs/purpose.ts' {
  interface Purposes {
    repair: true;
  }
}

declare module '../../../core/decisions/decision.ts' {
  interface QuestionKinds {
    /** Asks whether a repair goes live. The agent that wrote it is in `authors`, and may not answer. */
    repair: AboutStep & { path: null; content: Content[]; authors: string[] };
  }
}
