import type { Event, Recorded } from '../journal/events.ts';
import { idleSince } from './elapsed.ts';
import type { PurposeName } from './purpose.ts';
import { type RunStatus, topRunOf } from './run-events.ts';

/** The facts about a run that are needed to list it and to decide who owns it. The store saves them as one row. */
export interface RunSummary {
  id: string;
  workflow: string;
  position: number;
  purpose: PurposeName;
  /**
   * The id of the top-level run, which is the one that a worker takes and resumes. A run with no parent has its own id
   * here.
   */
  root: string;
  parent: string | null;
  status: RunStatus;
  error: string | null;
  createdAt: number;
  finishedAt: number | null;
  /** The time between its ends and its retries, which does not count towards its duration. */
  idleMs: number;
  /** When it was first asked to end, since it began or was last retried. */
  cancelRequestedAt: number | null;
  owner: string | null;
  epoch: number;
}

const WAKES_A_RUN = new Set<Event['type']>([
  'decision.decided',
  'decision.withdrawn',
  'run.cancel_requested',
  'run.woken',
  'child.moved',
  'lock.granted',
  'lock.refused',
  'signal.delivered',
  'turn.claimed',
  'turn.ended',
]);

/** Whether an event can change its run's summary. Most cannot, which saves the store a second write. */
export function affectsSummary({ type }: Event): boolean {
  return type.startsWith('run.') || WAKES_A_RUN.has(type);
}

export function evolveSummary(run: RunSummary | undefined, event: Recorded): RunSummary | undefined {
  if (event.type === 'run.created') {
    const { run: id, workflow, position, purpose, ancestors, at } = event;
    const family = { root: topRunOf(event), parent: ancestors.at(-1)?.run ?? null };
    const unstarted = { status: 'queued', error: null, finishedAt: null, owner: null, epoch: 0 } as const;
    return {
      id,
      workflow,
      position,
      purpose,
      createdAt: at,
      idleMs: 0,
      cancelRequestedAt: null,
      ...family,
      ...unstarted,
    };
  }
  if (!run) return undefined;
  switch (event.type) {
    case 'run.claimed':
      return { ...run, status: 'running', error: null, owner: event.owner, epoch: event.epoch };
    case 'run.waiting':
      return { ...run, status: 'waiting' };
    case 'run.released':
      return { ...run, owner: null };
    case 'run.interrupted':
      return { ...run, status: 'queued', error: event.reason, owner: null };
    case 'run.finished':
      return { ...run, status: event.status, error: event.error, finishedAt: event.at, owner: null };
    case 'run.renamed':
      return event.position === undefined ? run : { ...run, workflow: event.to, position: event.position };
    case 'run.retried': {
      const idleMs = run.idleMs + idleSince(run.finishedAt, event.at);
      return { ...run, status: 'queued', error: null, finishedAt: null, idleMs, cancelRequestedAt: null };
    }
    case 'run.cancel_requested':
      return woken({ ...run, cancelRequestedAt: run.cancelRequestedAt ?? event.at });
    default:
      return WAKES_A_RUN.has(event.type) ? woken(run) : run;
  }
}

function woken(run: RunSummary): RunSummary {
  return run.status === 'waiting' ? { ...run, status: 'queued' } : run;
}
