import { decodeEvent } from '../../core/journal/chain.ts';
import type { Recorded } from '../../core/journal/events.ts';
import { PROJECT_STREAM, workflowStream } from '../../core/journal/streams.ts';
import type { Database } from '../../host/store/tables.ts';
import { isPasskeyEvent, type PasskeyEvent } from './passkeys/events.ts';

export async function hashOfEvent(db: Database, stream: string, seq: number): Promise<string | undefined> {
  const query = db.selectFrom('events').select('hash').where('stream', '=', stream).where('seq', '=', seq);
  return (await query.executeTakeFirst())?.hash;
}

export type Tombstone = Extract<Recorded, { type: 'workflow.run_pruned' }>;

/** The tombstone of each run that has been pruned, by its id. */
export async function tombstones(db: Database): Promise<Map<string, Tombstone>> {
  const rows = await db
    .selectFrom('events')
    .select('body')
    .where('stream', '>', workflowStream(''))
    .where('body', 'like', '%"type":"workflow.run_pruned"%')
    .execute();
  const events = rows.map(({ body }) => decodeEvent(body));
  return new Map(events.flatMap((event) => (event.type === 'workflow.run_pruned' ? [[event.run, event]] : [])));
}

/** There are few of these, so they have no table of their own, which could be edited without breaking a hash chain. */
export async function passkeyEvents(db: Database): Promise<Recorded<PasskeyEvent>[]> {
  const rows = await db
    .selectFrom('events')
    .select('body')
    .where('stream', '=', PROJECT_STREAM)
    .where('body', 'like', '%"type":"passkey.%')
    .orderBy('seq')
    .execute();
  return rows.map(({ body }) => decodeEvent(body)).filter(isPasskeyEvent);
}
