import type { Actor } from '../access/actor.ts';
import type { Question } from '../decisions/decision.ts';

/** Work on a workflow that can take longer than its caller waits. */
export interface Task {
  /** The name of a `RequestKind` that a feature provides. That feature defines the task's other fields. */
  kind: string;
}

export interface Request<T extends Task = Task> {
  workflow: string;
  task: T;
  by: Actor;
}

/**
 * A request whose caller has been told that it will be done. `seq` is the position of its event in the workflow's
 * stream.
 */
export interface AcceptedRequest extends Request {
  seq: number;
}

/**
 * How a try at a request ended. `later` means that it should be tried again, because the folder is in use or the
 * process is stopping.
 */
export type Outcome = { kind: 'done' | 'later' } | { kind: 'failed'; reason: string };

/** The events of accepted requests. They go in the workflow's stream. */
export type AcceptanceEvent =
  { type: 'request.accepted'; task: Task } | { type: 'request.finished'; accepted: number; error: string | null };

/**
 * Tells a person that a request failed after its caller stopped waiting. It stays in the inbox until someone
 * acknowledges it.
 */
export function failureQuestion(
  id: string,
  { workflow, task }: Omit<Request, 'by'>,
  title: string,
  reason: string,
): Question {
  return {
    id,
    kind: 'failure',
    workflow,
    run: null,
    path: null,
    step: null,
    address: null,
    answerBy: ['person'],
    topic: `failed ${task.kind}`,
    message: `${title} was asked for, and was not done.\n\n${reason}`,
    options: [{ id: 'acknowledge', label: 'Noted', effect: 'Nothing is tried again until someone asks' }],
  };
}
