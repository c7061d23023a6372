import type { Recorded } from '../journal/events.ts';
import { isSamePerson } from './people.ts';

export const SCOPES = ['full', 'answer', 'read', 'trigger'] as const;
export type Scope = (typeof SCOPES)[number];

/** The stored record of an operator's token. The token itself is shown once and is never stored. */
export interface TokenGrant {
  id: string;
  name: string;
  scope: Scope;
  hash: string;
  /** Set if the token may sign a browser in. Only its presence matters, because each session has its own cookie. */
  cookieHash: string | null;
  expiresAt: number | null;
}

export interface Token extends TokenGrant {
  createdAt: number;
  revokedAt: number | null;
}

/** One browser's sign-in. It is valid until the browser signs out, or its token expires or is revoked. */
export interface BrowserSession {
  id: string;
  /** The id of the token that signed it in. */
  token: string;
  cookieHash: string;
  endedAt: number | null;
}

/** Ties a caller's idempotency key to the run that it started. Both `key` and `request` are hashes. */
export interface TriggerKey {
  key: string;
  request: string;
  run: string;
}

/** Token and session events go in the project's stream. `trigger.keyed` goes in the workflow's stream. */
export type AccessEvent =
  | { type: 'token.created'; token: TokenGrant }
  | { type: 'token.revoked'; token: string }
  | { type: 'session.started'; session: Omit<BrowserSession, 'endedAt'> }
  | { type: 'session.ended'; session: string }
  | { type: 'links.revoked' }
  | ({ type: 'trigger.keyed' } & TriggerKey);

export function foldTokens(events: Recorded[]): Map<string, Token> {
  const tokens = new Map<string, Token>();
  for (const event of events) {
    if (event.type === 'token.created')
      tokens.set(event.token.id, { ...event.token, createdAt: event.at, revokedAt: null });
    if (event.type === 'token.revoked') Object.assign(tokens.get(event.token) ?? {}, { revokedAt: event.at });
  }
  return tokens;
}

export function foldSessions(events: Recorded[]): Map<string, BrowserSession> {
  const sessions = new Map<string, BrowserSession>();
  for (const event of events) {
    if (event.type === 'session.started') sessions.set(event.session.id, { ...event.session, endedAt: null });
    if (event.type === 'session.ended') Object.assign(sessions.get(event.session) ?? {}, { endedAt: event.at });
  }
  return sessions;
}

export function canSignIn({ cookieHash }: TokenGrant): boolean {
  return cookieHash !== null;
}

export function tokenStatus({ revokedAt, expiresAt }: Token, now: number): 'active' | 'revoked' | 'expired' {
  if (revokedAt !== null) return 'revoked';
  return expiresAt !== null && now >= expiresAt ? 'expired' : 'active';
}

/** Whether a token of a person was revoked, and they have not been given another since, nor have one that still works. */
export function isRevokedPerson(tokens: Token[], name: string, now: number): boolean {
  const own = tokens.filter((token) => isSamePerson(token.name, name));
  const lastRevoked = Math.max(...own.map(({ revokedAt }) => revokedAt ?? -Infinity));
  const restores = (token: Token): boolean =>
    canSignIn(token) &&
    token.revokedAt === null &&
    (token.createdAt > lastRevoked || tokenStatus(token, now) === 'active');
  return lastRevoked > -Infinity && !own.some(restores);
}
