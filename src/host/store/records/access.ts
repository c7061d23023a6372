import { randomBytes } from 'node:crypto';
import {
  type BrowserSession,
  foldSessions,
  foldTokens,
  type Token,
  type TriggerKey,
} from '../../../core/access/access.ts';
import type { Actor } from '../../../core/access/actor.ts';
import { decodeEvent } from '../../../core/journal/chain.ts';
import { PROJECT_STREAM, workflowOf } from '../../../core/journal/streams.ts';
import type { Projection } from '../projection.ts';
import type { Database } from '../tables.ts';

export interface AccessTables {
  tokens: Token;
  sessions: BrowserSession;
  trigger_keys: TriggerKey & { stream: string };
  /** One row, with the key that signs links. It is a secret, so it appears in no event. */
  link_key: { secret: string };
}

export const ACCESS: Projection = {
  async apply(db, { stream, events }) {
    for (const event of events) {
      if (event.type === 'token.created')
        await db
          .insertInto('tokens')
          .values({ ...event.token, createdAt: event.at, revokedAt: null })
          .execute();
      else if (event.type === 'token.revoked')
        await db.updateTable('tokens').set({ revokedAt: event.at }).where('id', '=', event.token).execute();
      else if (event.type === 'session.started')
        await db
          .insertInto('sessions')
          .values({ ...event.session, endedAt: null })
          .execute();
      else if (event.type === 'session.ended')
        await db.updateTable('sessions').set({ endedAt: event.at }).where('id', '=', event.session).execute();
      else if (event.type === 'trigger.keyed')
        await db.insertInto('trigger_keys').values(keyRow(stream, event)).execute();
    }
  },

  async compare(db, { stream, events }) {
    if (stream === PROJECT_STREAM)
      return {
        tokens: [await listTokens(db), [...foldTokens(events).values()]],
        sessions: [await db.selectFrom('sessions').selectAll().execute(), [...foldSessions(events).values()]],
      };
    if (workflowOf(stream) === undefined) return {};
    const stored = await db.selectFrom('trigger_keys').selectAll().where('stream', '=', stream).execute();
    const keyed = events.filter((event) => event.type === 'trigger.keyed');
    return { trigger_keys: [stored, keyed.map((event) => keyRow(stream, event))] };
  },
};

function keyRow(stream: string, { key, request, run }: TriggerKey): AccessTables['trigger_keys'] {
  return { stream, key, request, run };
}

/** Oldest first. */
export function listTokens(db: Database): Promise<Token[]> {
  return db.selectFrom('tokens').selectAll().orderBy('createdAt').orderBy('name').execute();
}

export function findToken(db: Database, by: 'id' | 'hash', value: string): Promise<Token | undefined> {
  return db.selectFrom('tokens').selectAll().where(by, '=', value).executeTakeFirst();
}

/** Who created a token. The table has no column for that, so this reads the event. */
export async function findTokenMaker(db: Database, id: string): Promise<Actor | undefined> {
  const query = db.selectFrom('events').select('body').where('stream', '=', PROJECT_STREAM);
  const rows = await query.where('body', 'like', `%"${id}"%`).where('body', 'like', '%"token.created"%').execute();
  const events = rows.map(({ body }) => decodeEvent(body));
  return events.find((event) => event.type === 'token.created' && event.token.id === id)?.actor;
}

export function findSession(db: Database, by: 'id' | 'cookieHash', value: string): Promise<BrowserSession | undefined> {
  return db.selectFrom('sessions').selectAll().where(by, '=', value).executeTakeFirst();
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
