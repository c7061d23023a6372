import type { AcceptedRequest } from '../../../core/journal/accepted-request.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import type { StoreReader } from '../store.ts';
import type { Database } from '../tables.ts';
import { clearDue, setDue } from './due.ts';

// A request that has not finished is a row in `due`, which points at the event that accepted it.

export function requestKey({ seq, workflow }: Pick<AcceptedRequest, 'seq' | 'workflow'>): string {
  return `${seq}:${workflow}`;
}

export function addPending(db: Database, request: AcceptedRequest, at: number): Promise<void> {
  return setDue(db, { kind: 'request', subject: requestKey(request), at });
}

/** Returns whether the request was pending, so that only one process records its end. */
export function removePending(db: Database, request: AcceptedRequest): Promise<boolean> {
  return clearDue(db, 'request', requestKey(request));
}

export async function isPending(db: Database, request: AcceptedRequest): Promise<boolean> {
  return (await pending(db).where('subject', '=', requestKey(request)).executeTakeFirst()) !== undefined;
}

/** The pending requests of one workflow, or of all. Each workflow's are in the order in which they were accepted. */
export async function pendingRequests(reader: StoreReader, only?: string): Promise<AcceptedRequest[]> {
  const requests: AcceptedRequest[] = [];
  for (const { subject } of await pending(reader.db).execute()) {
    const seq = Number.parseInt(subject, 10);
    const workflow = subject.slice(subject.indexOf(':') + 1);
    if (only !== undefined && workflow !== only) continue;
    const [event] = await reader.events(workflowStream(workflow), seq - 1, 1);
    if (event?.type === 'request.accepted') requests.push({ seq, workflow, task: event.task, by: event.actor });
  }
  return requests.sort((a, b) => a.seq - b.seq);
}

function pending(db: Database) {
  return db.selectFrom('due').select('subject').where('kind', '=', 'request');
}
