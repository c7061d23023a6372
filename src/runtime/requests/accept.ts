import { ENGINE } from '../../core/access/actor.ts';
import { CountersignError, messageOf } from '../../core/errors.ts';
import type { Task } from '../../core/journal/accepted-request.ts';
import {
  type AcceptedRequest,
  failureQuestion,
  type Outcome,
  type Request,
} from '../../core/journal/accepted-request.ts';
import type { Event } from '../../core/journal/events.ts';
import { workflowStream } from '../../core/journal/streams.ts';
import { explainHostError } from '../../host/explain-error.ts';
import { newId } from '../../host/ids.ts';
import { addPending, isPending, removePending, requestKey } from '../../host/store/records/requests.ts';
import type { Store, Writer } from '../../host/store/store.ts';
import type { Runtime } from '../runtime.ts';
import { newEvent } from '../runtime.ts';

/** Work that a caller may stop waiting for. */
export interface RequestJob<T> {
  work(signal: AbortSignal): Promise<T>;
  /** What is still to be done, in a form that another process can take over. */
  requests(): Request[];
  /** How one of those came out. Undefined if the work has not got to its end. */
  outcomeOf(request: Request): Promise<Outcome | undefined>;
}

/** One kind of work that a feature does on request. */
export interface RequestKind<T extends Task = Task> {
  /** How a sentence about it begins, such as `The export of "digest"`. */
  title(workflow: string, task: T): string;
  /** It changes the workflow's real folder, so a worker does not start it while a run works there. */
  needsFolder: boolean;
  /** The job that carries out a request which has been allowed already. */
  job(runtime: Runtime, request: Request<T>): Promise<RequestJob<unknown>>;
}

/** The requests that this process is at work on. Its claim on any other is left over from a write that failed. */
const inProgress = new WeakMap<Store, Set<string>>();

/**
 * Records that a job which is under way will be done or told of, whatever becomes of this process. Once that is
 * recorded, this gives a promise of the job's end.
 */
export async function acceptJob<T>(
  runtime: Runtime,
  job: RequestJob<T>,
  working: Promise<T>,
  signal: AbortSignal,
): Promise<{ ended: Promise<void> }> {
  const accepted: AcceptedRequest[] = [];
  try {
    for (const request of job.requests()) accepted.push(await accept(runtime, request, { isLocked: true }));
  } catch (error) {
    // The caller is told of the error. What was recorded before it must still be let go of when the work ends.
    finishJob(runtime, job, working, accepted, signal).catch(() => {});
    throw error;
  }
  return { ended: finishJob(runtime, job, working, accepted, signal) };
}

/** Records a request. Unless it is claimed, a worker picks it up. */
export async function accept(runtime: Runtime, request: Request, { isLocked = false } = {}): Promise<AcceptedRequest> {
  const owner = await runtime.owners.self();
  return runtime.store.write(async (tx) => {
    const event = newEvent(runtime, request.by, { type: 'request.accepted', task: request.task });
    const { seq } = await tx.append(workflowStream(request.workflow), [event]);
    const accepted = { ...request, seq };
    await addPending(tx.db, accepted, event.at);
    if (isLocked) await lockRequest(runtime, tx, accepted, owner);
    return accepted;
  });
}

/** Makes this process the one that carries a request out. False if it has finished, or a living process has it. */
export async function tryLockRequest(runtime: Runtime, request: AcceptedRequest): Promise<boolean> {
  const { store, owners } = runtime;
  const self = await owners.self();
  const key = requestKey(request);
  const isFree = async ({ db }: Store | Writer): Promise<boolean> => {
    const lock = await db.selectFrom('folder_locks').select('owner').where('holder', '=', key).executeTakeFirst();
    return !lock || lock.owner === self || !(await owners.isAlive(lock.owner));
  };
  if (inProgress.get(store)?.has(key) || !(await isFree(store))) return false;
  const locking = store.write(async (tx) => {
    await tx.lock(workflowStream(request.workflow));
    if (!(await isPending(tx.db, request)) || !(await isFree(tx))) return false;
    await lockRequest(runtime, tx, request, self);
    return true;
  });
  return locking.catch((error) => {
    inProgress.get(store)?.delete(key);
    throw error;
  });
}

/** Waits for a job's work, and records what became of each of the requests that this process has claimed for it. */
export async function finishJob<T>(
  runtime: Runtime,
  job: RequestJob<T>,
  working: Promise<T>,
  locked: AcceptedRequest[],
  signal: AbortSignal,
): Promise<void> {
  const otherwise = await working.then((): Outcome => ({ kind: 'later' }), outcomeOfError);
  try {
    for (const request of locked) {
      const outcome = (await job.outcomeOf(request)) ?? otherwise;
      // Work that was cut short by a shutdown has not failed.
      await recordOutcome(runtime, request, signal.aborted && outcome.kind === 'failed' ? { kind: 'later' } : outcome);
    }
  } finally {
    for (const request of locked) inProgress.get(runtime.store)?.delete(requestKey(request));
  }
}

function outcomeOfError(error: unknown): Outcome {
  const known = error instanceof CountersignError ? error : explainHostError(error);
  if (known?.code === 'busy') return { kind: 'later' };
  return { kind: 'failed', reason: [messageOf(known ?? error), known?.hint].filter(Boolean).join(' ') };
}

/** For work that nobody is waiting for, and that was never a recorded request. */
export async function reportFailedTask(runtime: Runtime, request: Omit<Request, 'by'>, reason: string): Promise<void> {
  const opened = newEvent(runtime, ENGINE, failureEvent(runtime, request, reason));
  await runtime.store.write((tx) => tx.append(workflowStream(request.workflow), [opened]));
}

async function recordOutcome(runtime: Runtime, request: AcceptedRequest, outcome: Outcome): Promise<void> {
  const stream = workflowStream(request.workflow);
  const error = outcome.kind === 'failed' ? outcome.reason : null;
  const events: Event[] = [{ type: 'request.finished', accepted: request.seq, error }];
  if (error !== null) events.push(failureEvent(runtime, request, error));
  await runtime.store.write(async (tx) => {
    await tx.lock(stream);
    await tx.db.deleteFrom('folder_locks').where('holder', '=', requestKey(request)).execute();
    if (outcome.kind !== 'later' && (await removePending(tx.db, request)))
      await tx.append(
        stream,
        events.map((event) => newEvent(runtime, ENGINE, event)),
      );
  });
}

function failureEvent(runtime: Runtime, request: Omit<Request, 'by'>, reason: string): Event {
  const title = kindOf(runtime, request.task).title(request.workflow, request.task);
  return { type: 'decision.opened', question: failureQuestion(newId('d'), request, title, reason) };
}

async function lockRequest({ store }: Runtime, { db }: Writer, request: AcceptedRequest, owner: string): Promise<void> {
  const holder = requestKey(request);
  await db.deleteFrom('folder_locks').where('holder', '=', holder).execute();
  await db.insertInto('folder_locks').values({ holder, workflow: request.workflow, mode: 'request', owner }).execute();
  inProgress.set(store, (inProgress.get(store) ?? new Set<string>()).add(holder));
}

/** Throws for a task that no feature knows, which only a store from another build could have. */
export function kindOf({ features }: Runtime, task: Task): RequestKind {
  const [kind] = features.flatMap(({ requests }) => requests?.[task.kind] ?? []);
  if (!kind) throw new Error(`Nothing carries out a request of the kind "${task.kind}".`);
  return kind;
}
