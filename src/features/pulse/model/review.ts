import type { Recorded } from '../../../core/journal/events.ts';
import type { EvidenceRef } from '../../../core/runs/run-events.ts';
import type { Usage } from '../../../core/turns/trace.ts';
import { addUsage } from '../../../core/turns/usage.ts';
import type { Module } from './finding.ts';

/** In a run's stream: Pulse has applied its rules to the steps that the run had finished by the event `through`. */
export interface ReviewEvent {
  type: 'pulse.reviewed';
  through: number;
  /** The run's definitions at that event, so that the next review need not read the events before it. */
  definition?: EvidenceRef;
  /** The findings that the run showed, and those that it showed to be over. */
  findings: string[];
  resolved: string[];
  /** What a limit left out. */
  note?: string | undefined;
  /** Why the rules could not be applied after all. */
  failure?: string;
}

interface Coverage {
  /** The latest run that the review covers. */
  through: string;
  /** The open findings that it, or an earlier one, was given. */
  considered: string[];
}

/** In a workflow's stream: a module's agent reviewer. A review is `waived` if nothing has run since the last. */
export type ReviewerEvent = { module: Module } & (
  | ({ type: 'review.started'; run: string } & Coverage)
  | { type: 'review.finished'; run: string; error: string | null; usage?: Usage | undefined }
  | { type: 'review.waived' }
);

/** The state of one module's reviewer for one workflow. */
export interface Reviewer extends Pick<Coverage, 'considered'> {
  through?: string | undefined;
  reviewedAt?: number;
  lastRun?: string;
  running?: ({ run: string } & Coverage) | undefined;
  failure?: { at: number; times: number; error: string } | undefined;
  /** Of all its reviews. */
  usage?: Usage | undefined;
}

export function isReviewerEvent<E extends { type: string }>(event: E): event is E & ReviewerEvent {
  return event.type.startsWith('review.');
}

export function evolveReviewer(known: Reviewer | undefined, event: Recorded<ReviewerEvent>): Reviewer {
  const reviewer = known ?? { considered: [] };
  if (event.type === 'review.waived') return { ...reviewer, reviewedAt: event.at };
  if (event.type === 'review.started')
    return { ...reviewer, running: { run: event.run, through: event.through, considered: event.considered } };
  const { running, failure, ...rest } = reviewer;
  const { at, error } = event;
  const ended = { ...rest, lastRun: event.run, usage: addUsage(rest.usage, event.usage) };
  if (error !== null) return { ...ended, failure: { at, error, times: (failure?.times ?? 0) + 1 } };
  return { ...ended, reviewedAt: at, through: running?.through, considered: running?.considered ?? [] };
}

declare module '../../../core/journal/events.ts' {
  interface EventsByTopic {
    reviews: ReviewEvent | ReviewerEvent;
  }
}

declare module '../../../core/runs/purpose.ts' {
  interface Purposes {
    review: true;
  }
}
