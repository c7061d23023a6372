import { percentDecoded } from '../text/decode.ts';
import { unicodePattern } from '../text/unicode-pattern.ts';

const controlCharacter = unicodePattern(String.raw`\p{Cc}`);
const badRef = unicodePattern(String.raw`^[-+/]|[\p{Cc} ~^:?*[\\]|\.\.|@\{`);

/** What a `checkout` step names, with any credentials taken out of it. */
export interface Remote {
  /** A URL that is safe to store, or a path as it was given. */
  location: string;
  isPath: boolean;
  /** For HTTP: the scheme, host and port, which are all that may be sent the step's credentials. */
  origin?: string;
  username?: string | undefined;
  password?: string | undefined;
}

/** A user name of this length with no `@` is taken to be an access token, as in `https://TOKEN@host/`. */
const TOKEN_LENGTH = 20;

export function parseRemote(given: string): Remote {
  const [, scheme, userInfo, host = '', rest = ''] =
    /^([a-z][\w+.-]*:\/\/)(?:([^/]*)@)?([^/]*)(.*)$/is.exec(given) ?? [];
  // Git reads `host:path` as ssh, unless a slash comes before the colon.
  if (!scheme) return { location: given, isPath: !/^[^/]+:/.test(given) };
  const [, name = '', secret] = /^([^:]*)(?::(.*))?$/s.exec(userInfo ?? '') ?? [];
  const isHttp = /^https?:/i.test(scheme);
  const isToken = isHttp && isTokenAsUser(name, secret);
  const location = `${scheme}${name && !isToken ? `${name}@` : ''}${host}${rest}`;
  if (!isHttp) return { location, isPath: false };
  const password = secret ?? (isToken ? '' : undefined);
  return {
    location,
    isPath: false,
    origin: scheme + host,
    username: name ? percentDecoded(name) : undefined,
    password: password && percentDecoded(password),
  };
}

/** Whether the user name of an HTTP URL is an access token. */
export function isTokenAsUser(name: string, password: string | undefined): boolean {
  return password === 'x-oauth-basic' || (name.length >= TOKEN_LENGTH && !/@|%40/.test(name));
}

/** Why git must not be given this text as a remote, if it must not. */
export function remoteFault(given: string): string | undefined {
  if (!given.trim()) return '"checkout" is empty.';
  if (controlCharacter().test(given)) return '"checkout" has a line break or another control character in it.';
  return /^(\w+:\/\/)?([^/@]*@)?-/.test(given)
    ? '"checkout" starts with "-", which git would read as an option.'
    : undefined;
}

/** Why a text cannot name a branch, a tag or a commit, if it cannot. */
export function refFault(ref: string): string | undefined {
  const isRefused = badRef().test(ref);
  return isRefused ? `${JSON.stringify(ref)} is not the name of a branch, a tag or a commit.` : undefined;
}
