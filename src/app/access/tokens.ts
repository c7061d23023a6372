import { randomBytes } from 'node:crypto';
import { canSignIn, type Scope, type Token, type TokenGrant, tokenStatus } from '../../core/access/access.ts';
import type { Actor } from '../../core/access/actor.ts';
import { isSamePerson } from '../../core/access/people.ts';
import { callerOn, refuseStep } from '../../core/access/permissions.ts';
import { CountersignError, refusal } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { PROJECT_STREAM } from '../../core/journal/streams.ts';
import { suggest } from '../../core/text/words.ts';
import { isoTime } from '../../core/time/clock.ts';
import { newId } from '../../host/ids.ts';
import { findToken, findTokenMaker, listTokens, replaceLinkKey } from '../../host/store/records/access.ts';
import { recordRevocations } from '../../runtime/access/revocation-log.ts';
import { newEvent } from '../../runtime/runtime.ts';
import { personChannels } from '../../runtime/settings.ts';
import type { App } from '../app.ts';

const SIGN_IN_MS = 30 * 24 * 3600 * 1000;

export interface TokenView {
  id: string;
  name: string;
  scope: Scope;
  /** It can sign a browser in. */
  sign_in: boolean;
  status: ReturnType<typeof tokenStatus>;
  created_at: string;
  expires_at: string | null;
}

export interface TokenRequest {
  name: string;
  scope: Scope;
  signIn?: boolean | undefined;
  /** Without one, a sign-in token lasts 30 days and any other until it is revoked. */
  lifeMs?: number | undefined;
}

/** The one time that a token can be read. */
export async function createToken(
  app: App,
  { name, scope, signIn, lifeMs = signIn ? SIGN_IN_MS : undefined }: TokenRequest,
  by: Actor,
): Promise<TokenView & { token: string }> {
  refuseStep(by, 'make a token');
  const secret = `cs_${randomBytes(32).toString('hex')}`;
  const now = app.clock.now();
  const token: TokenGrant = {
    id: newId('t'),
    name,
    scope,
    hash: sha256(secret),
    cookieHash: signIn ? sha256(secret) : null,
    expiresAt: lifeMs === undefined ? null : now + lifeMs,
  };
  await app.store.write(async (tx) => {
    await tx.lock(PROJECT_STREAM);
    // A person may hold several sign-in links under one name.
    const hasSameName = (other: Token): boolean =>
      other.name === name && !canSignIn(other) && tokenStatus(other, now) === 'active';
    if (!signIn && (await listTokens(tx.db)).some(hasSameName)) {
      const hint = `Choose another name, or first run "countersign token revoke ${name}".`;
      throw refusal('name_taken', `There is already a token named "${name}".`, hint);
    }
    await tx.append(PROJECT_STREAM, [newEvent(app, by, { type: 'token.created', token })]);
  });
  return { ...tokenView({ ...token, createdAt: now, revokedAt: null }, now), token: secret };
}

export async function tokens(app: App, { all = false }: { all?: boolean | undefined } = {}): Promise<TokenView[]> {
  const views = (await listTokens(app.store.db)).map((token) => tokenView(token, app.clock.now()));
  return views.filter(({ status }) => all || status === 'active');
}

/** Revokes one token by its id, or all that have a name, and so signs out the browsers that they signed in. */
export async function revokeTokens(app: App, nameOrId: string, by: Actor): Promise<TokenView[]> {
  refuseStep(by, 'revoke a token');
  const now = app.clock.now();
  return app.store.write(async (tx) => {
    await tx.lock(PROJECT_STREAM);
    const unrevoked = (await listTokens(tx.db)).filter(({ revokedAt }) => revokedAt === null);
    const matching = unrevoked.filter(({ id, name }) => id === nameOrId || isSamePerson(name, nameOrId));
    if (matching.length === 0) {
      const hint = suggest(nameOrId, [...new Set(unrevoked.map(({ name }) => name))]);
      throw new CountersignError('not_found', `There is no token "${nameOrId}" to revoke.`, { hint });
    }
    await recordRevocations(
      app,
      tx,
      matching.map(({ id }) => newEvent(app, by, { type: 'token.revoked', token: id })),
    );
    return matching.map((token) => tokenView({ ...token, revokedAt: now }, now));
  });
}

/** Ends every decision link and signal link that has been made so far. */
export async function revokeLinks(app: App, by: Actor): Promise<void> {
  refuseStep(by, 'revoke links');
  await app.store.write(async (tx) => {
    await recordRevocations(app, tx, [newEvent(app, by, { type: 'links.revoked' })]);
    await replaceLinkKey(tx.db);
  });
}

/** The token that has this secret, even if it is revoked or has expired. */
export function tokenWithSecret(app: App, secret: string): Promise<Token | undefined> {
  return findToken(app.store.db, 'hash', sha256(secret));
}

export function tokenWithId(app: App, id: string): Promise<Token | undefined> {
  return findToken(app.store.db, 'id', id);
}

/** Who calls with a token. One that an agent made counts as an agent, or it could sign a browser in and approve its own work. */
export async function tokenHolder(app: App, { id, name }: Token, channel: 'web' | 'api'): Promise<Actor> {
  const maker = await findTokenMaker(app.store.db, id);
  return maker?.kind === 'agent' ? { kind: 'agent', name, channel } : callerOn(channel, name, personChannels(app));
}

function tokenView(token: Token, now: number): TokenView {
  const { id, name, scope, createdAt, expiresAt } = token;
  return {
    id,
    name,
    scope,
    sign_in: canSignIn(token),
    status: tokenStatus(token, now),
    created_at: isoTime(createdAt),
    expires_at: isoTime(expiresAt),
  };
}
