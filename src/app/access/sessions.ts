import type { BrowserSession, Token } from '../../core/access/access.ts';
import type { Actor } from '../../core/access/actor.ts';
import { sha256 } from '../../core/hash.ts';
import { PROJECT_STREAM } from '../../core/journal/streams.ts';
import { newId } from '../../host/ids.ts';
import { findSession } from '../../host/store/records/access.ts';
import { recordRevocations } from '../../runtime/access/revocation-log.ts';
import { newEvent } from '../../runtime/runtime.ts';
import type { App } from '../app.ts';

/** Signs one browser in with a token. Only the cookie's hash is stored. */
export async function startSession(app: App, token: Token, cookie: string, by: Actor): Promise<void> {
  const session = { id: newId('s'), token: token.id, cookieHash: sha256(cookie) };
  await app.store.write((tx) => tx.append(PROJECT_STREAM, [newEvent(app, by, { type: 'session.started', session })]));
}

/** Signs one browser out. Other browsers that used the same token stay signed in. */
export async function endSession(app: App, id: string, by: Actor): Promise<void> {
  await app.store.write(async (tx) => {
    await tx.lock(PROJECT_STREAM);
    if ((await findSession(tx.db, 'id', id))?.endedAt === null)
      await recordRevocations(app, tx, [newEvent(app, by, { type: 'session.ended', session: id })]);
  });
}

/** The session that a cookie belongs to, even if it has ended. */
export function sessionWithCookie(app: App, cookie: string): Promise<BrowserSession | undefined> {
  return findSession(app.store.db, 'cookieHash', sha256(cookie));
}

export async function isSignedIn(app: App, id: string): Promise<boolean> {
  return (await findSession(app.store.db, 'id', id))?.endedAt === null;
}
