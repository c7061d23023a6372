import { randomBytes } from 'node:crypto';
import { SESSION_KEY } from '../../../core/access/session-key.ts';
import { sha256 } from '../../../core/hash.ts';
import type { Context } from '../site.ts';

/**
 * A key for a new session, if a browser is signing in. A program that follows a sign-in link has no local storage, and
 * sends its cookie only where it chooses, so its session has no key.
 */
export function newSessionKey(c: Context, project: string): string | undefined {
  return isNavigation(c) ? `${project}-${randomBytes(16).toString('hex')}` : undefined;
}

/** A cookie ends with the hash of its session's key. The store has a hash of the whole cookie, so that cannot be cut off. */
export function newCookie(key: string | undefined): string {
  return [randomBytes(32).toString('hex'), ...(key ? [sha256(key)] : [])].join('.');
}

export function needsKey(cookie: string): boolean {
  return cookie.includes('.');
}

/** The key in a request that belongs to a cookie, if there is one. */
export function keyFor(c: Context, cookie: string): string | undefined {
  const sent = c.req.header(SESSION_KEY.header) ?? c.req.query(SESSION_KEY.parameter) ?? '';
  return sent.split('.').find((key) => cookie.endsWith(`.${sha256(key)}`));
}

/** Whether a person has opened an address of the API in a tab, which cannot send the key by itself. */
export function isOpenedWithoutKey(c: Context): boolean {
  return isNavigation(c) && c.req.method === 'GET' && c.req.query(SESSION_KEY.parameter) === undefined;
}

function isNavigation(c: Context): boolean {
  return c.req.header('Sec-Fetch-Mode') === 'navigate';
}
