import { isTokenAsUser } from '../checkout/remote.ts';
import type { Bytes } from './escapes.ts';
import type { Found, NamedPattern } from './search.ts';

/** No step can be given a secret of this name, so a file with such a password is masked for every agent. */
export const URL_PASSWORD: NamedPattern = { bytes: '', kind: 'token', isDistinctive: true, names: ['(URL password)'] };

/**
 * The `//` of a URL, as it is or as JSON may escape it, and the text after that which could be a login. A character
 * that means something to a shell ends the login, or an agent could hide a command from its reviewer by writing it there.
 */
const AUTHORITY = /:\\?\/\\?\/([\w.~%+=!*:@-]{0,4096})/g;
/** What documents and test fixtures have in place of a password. An agent that saw it masked would copy the mask. */
const PLACEHOLDER =
  /^(((my|your|db|test|example|dummy|fake|api|access|pass(word|wd)?|pwd?|secret|token|key|here|changeme)[_-]?)+|x+|\*+|\.+|%s|x-oauth-basic)$/i;
/** An image's tag and digest, as in `docker://alpine:3.19@sha256:…`, look like a login. */
const IMAGE_DIGEST = /@sha\d+:/;

/** A quick test. If it is false, `scanUrlLogins` would find nothing and wait for nothing. */
export function mayHaveUrl(text: string | Buffer): boolean {
  return text.includes('://') || text.includes(':\\/');
}

/**
 * Like `Search.scan`, but finds the passwords in URLs by their place, without knowing them. It stops at `limit`, or
 * earlier if that is inside a login, because a login is recognised only from its start.
 */
export function scanUrlLogins(
  text: Bytes,
  from: number,
  limit: number,
  isWhole: boolean,
): { found: Found[]; until: number } {
  const found: Found[] = [];
  const authorities = new RegExp(AUTHORITY);
  // Without an `@`, all that matters is whether the text ends in a login. This makes a log full of URLs quick to scan.
  if (!text.includes('@')) authorities.lastIndex = Math.max(0, text.lastIndexOf('/') - ':\\/\\'.length);
  for (const { 0: whole, 1: authority = '', index } of text.matchAll(authorities)) {
    const end = index + whole.length;
    const start = end - authority.length;
    if (start < from) continue;
    if (end > limit || (end === text.length && !isWhole)) return { found, until: Math.min(start, limit) };
    const place = passwordIn(authority, text.slice(Math.max(0, index - 'https'.length), index));
    if (place) found.push({ start: start + place.start, end: start + place.end, pattern: URL_PASSWORD });
  }
  return { found, until: limit };
}

function passwordIn(authority: string, scheme: string): { start: number; end: number } | undefined {
  const end = authority.lastIndexOf('@');
  if (end < 0 || IMAGE_DIGEST.test(authority)) return undefined;
  const [user = '', password = ''] = authority.slice(0, end).split(/:(.*)/);
  // A password that repeats the user's name, as in `postgres:postgres`, is a default, and masking it would hide nothing.
  if (password && password !== user && !PLACEHOLDER.test(password)) return { start: user.length + 1, end };
  return /https?$/i.test(scheme) && isTokenAsUser(user, password) ? { start: 0, end: user.length } : undefined;
}
