import type { AccessEvent } from '../access/access.ts';
import type { Actor } from '../access/actor.ts';
import type { DecisionEvent } from '../decisions/decision-events.ts';
import type { Original } from '../runs/evidence.ts';
import type { BaseRecorded } from '../runs/git-events.ts';
import type { Preflighted } from '../runs/preflight-events.ts';
import type { RunEnd, RunEvent } from '../runs/run-events.ts';
import type { PromotionEvent } from '../staging/promotion.ts';
import type { AttachedEvent } from '../turns/attached-turn.ts';
import type { MemoryEvent } from '../turns/memory.ts';
import type { TurnEvent } from '../turns/turn-events.ts';
import type { AcceptanceEvent } from './accepted-request.ts';
import type { RenameEvent } from './rename.ts';

/** A stream's last event. */
export interface Head {
  seq: number;
  hash: string;
}

/**
 * A workflow's stream lists its runs and the last hash of each, so that `audit` detects a run that was deleted or
 * truncated.
 */
type WorkflowEvent =
  | { type: 'workflow.run_added'; run: string }
  | { type: 'workflow.run_sealed'; run: string; status: RunEnd; head: Head }
  /** `milestones` are the hashes of the run's milestones before `head`, if it had any. */
  | { type: 'workflow.run_pruned'; run: string; head: Head; milestones?: string[] };

type ProjectEvent =
  /** The project's stream lists the workflows, so that `audit` detects a workflow's stream that was deleted. */
  | { type: 'project.workflow_added'; workflow: string }
  /** A backup was restored. `runs` are the top-level runs that may have gone further than it shows. */
  | { type: 'project.restored'; runs: string[] };

/** Every event, by what it is about. A feature adds its own here, with `declare module`. */
export interface EventsByTopic {
  project: ProjectEvent | AccessEvent;
  workflows: WorkflowEvent | RenameEvent | PromotionEvent | AcceptanceEvent;
  runs: RunEvent | Preflighted | BaseRecorded;
  turns: TurnEvent | AttachedEvent | MemoryEvent;
  decisions: DecisionEvent;
}

export type Event = EventsByTopic[keyof EventsByTopic];

/** An event that had a secret in it is stored masked, and `unmasked` names the file with its real values. */
export type Recorded<E = Event> = E & { at: number; actor: Actor; unmasked?: Original };

/** The visit that an event is about, if it is about one. */
export function pathOf(event: Event): string | null {
  return event.type === 'decision.opened' ? event.question.path : 'path' in event ? event.path : null;
}
