import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { foldTokens, type Token, type TriggerKey } from '../../core/journal/access.ts';
import type { Recorded } from '../../core/journal/events.ts';
import { PROJECT_STREAM, workflowOf } from '../../core/journal/streams.ts';
import type { Database } from './tables.ts';

export interface AccessTables {
  tokens: Token;
  trigger_keys: TriggerKey & { stream: string };
  /** One row, which signs links. It is a secret, so unlike the rest it is in no event. */
  link_key: { secret: string };
}

export async function projectAccess(db: Database, stream: string, events: Recorded[]): Promise<void> {
  for (const event of events) {
    if (event.type === 'token.created')
      await db
        .insertInto('tokens')
        .values({ ...event.token, createdAt: event.at, revokedAt: null })
        .execute();
    else if (event.type === 'token.revoked')
      await db.updateTable('tokens').set({ revokedAt: event.at }).where('id', '=', event.token).execute();
    else if (event.type === 'trigger.keyed')
      await db.insertInto('trigger_keys').values(keyRow(stream, event)).execute();
  }
}

function keyRow(stream: string, { key, request, run }: TriggerKey): AccessTables['trigger_keys'] {
  return { stream, key, request, run };
}

/** Where the tokens, or a workflow's keys, differ from a stream's events. */
export async function accessFaults(db: Database, stream: string, events: Recorded[]): Promise<string[]> {
  if (stream === PROJECT_STREAM) {
    const rows = new Map((await listTokens(db)).map((row) => [row.id, { ...row }]));
    return isDeepStrictEqual(rows, foldTokens(events)) ? [] : ['the rows in "tokens" do not match its events'];
  }
  if (workflowOf(stream) === undefined) return [];
  const rows = await db.selectFrom('trigger_keys').selectAll().where('stream', '=', stream).execute();
  const keyed = events.filter((event) => event.type === 'trigger.keyed');
  const byKey = (keys: TriggerKey[]): Map<string, object> => new Map(keys.map((row) => [row.key, keyRow(stream, row)]));
  return isDeepStrictEqual(byKey(rows), byKey(keyed)) ? [] : ['its rows in "trigger_keys" do not match its events'];
}

/** Oldest first. */
export function listTokens(db: Database): Promise<Token[]> {
  return db.selectFrom('tokens').selectAll().orderBy('createdAt').orderBy('name').execute();
}

export function findToken(db: Database, by: 'hash' | 'cookieHash', hash: string): Promise<Token | undefined> {
  return db.selectFrom('tokens').selectAll().where(by, '=', hash).executeTakeFirst();
}

export function findTriggerKey(db: Database, stream: string, key: string): Promise<TriggerKey | undefined> {
  return db
    .selectFrom('trigger_keys')
    .selectAll()
    .where('stream', '=', stream)
    .where('key', '=', key)
    .executeTakeFirst();
}

export async function linkKey(db: Database): Promise<string> {
  return (await db.selectFrom('link_key').select('secret').executeTakeFirstOrThrow()).secret;
}

export async function replaceLinkKey(db: Database): Promise<void> {
  await db
    .updateTable('link_key')
    .set({ secret: randomBytes(32).toString('hex') })
    .execute();
}
