import type { Recorded } from './events.ts';

export const SCOPES = ['full', 'read', 'trigger'] as const;
export type Scope = (typeof SCOPES)[number];

/** What is kept of an operator's token. The token itself is shown once, and stored nowhere. */
export interface TokenGrant {
  id: string;
  name: string;
  scope: Scope;
  hash: string;
  /** Set if it is a sign-in link's: the hash of the cookie that a browser gets for it. */
  cookieHash: string | null;
  expiresAt: number | null;
}

export interface Token extends TokenGrant {
  createdAt: number;
  revokedAt: number | null;
}

/** Ties a caller's idempotency key to the run that it started. Both `key` and `request` are hashes. */
export interface TriggerKey {
  key: string;
  request: string;
  run: string;
}

/** Tokens live in the project's stream, and a trigger's key in its workflow's. */
export type AccessEvent =
  | { type: 'token.created'; token: TokenGrant }
  | { type: 'token.revoked'; token: string }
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

export function tokenStatus({ revokedAt, expiresAt }: Token, now: number): 'active' | 'revoked' | 'expired' {
  if (revokedAt !== null) return 'revoked';
  return expiresAt !== null && now >= expiresAt ? 'expired' : 'active';
}
