import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { isOwnProgram, remoteCaller } from '../../../app/access/remote-caller.ts';
import { endSession, isSignedIn, sessionWithCookie, startSession } from '../../../app/access/sessions.ts';
import { tokenHolder, tokenWithId, tokenWithSecret } from '../../../app/access/tokens.ts';
import type { App } from '../../../app/app.ts';
import { canSignIn, type Token, tokenStatus } from '../../../core/access/access.ts';
import type { Actor } from '../../../core/access/actor.ts';
import { isLoopbackHost } from '../../../core/access/local-address.ts';
import { sha256 } from '../../../core/hash.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { Log } from '../../../core/log.ts';
import { HttpError } from '../responses/errors.ts';
import { type Context, connectionOf } from '../site.ts';
import type { PublicUrl } from './guards.ts';
import { keyFor, needsKey, newCookie, newSessionKey } from './session-key.ts';

const WINDOW_MS = 60_000;
/** The longest that a browser keeps a cookie. The server decides when a session ends. */
const COOKIE_SECONDS = 400 * 24 * 3600;
const CHALLENGE = { 'WWW-Authenticate': 'Bearer realm="countersign"' };

/**
 * A request's credential. The channel comes from whether it was a bearer token or a cookie, so a request cannot choose
 * it.
 */
export type Credential =
  | { token: Token; channel: 'api' }
  /** `session` is the id of this browser's sign-in. It is no secret, and no other browser has the same. */
  | { token: Token; channel: 'web'; session: string };

/** Checks credentials against the store on every request, so that a revocation takes effect at once on every server. */
export class Authenticator {
  /** The token in this server's own sign-in link, which does not expire while the server lives. */
  ownToken: string | undefined;
  readonly #app: App;
  readonly #log: Log;
  readonly #publicUrl: PublicUrl;
  /** Browsers share cookies among a host's ports, so each project has its own name for one. */
  readonly #cookie: string;
  readonly #project: string;
  #failures = { since: -Infinity, count: 0 };

  constructor(app: App, log: Log, publicUrl: PublicUrl) {
    this.#publicUrl = publicUrl;
    this.#app = app;
    this.#log = log;
    this.#project = sha256(app.project.root).slice(0, 8);
    this.#cookie = `countersign_${this.#project}`;
  }

  async authenticate(c: Context): Promise<Credential> {
    const credential = await this.identify(c);
    const cookie = credential.channel === 'web' && this.cookieOf(c);
    if (!cookie || !needsKey(cookie) || keyFor(c, cookie)) return credential;
    // The user's own programs could make a sign-in link anyway, so they may use a cookie that was copied from a browser.
    const isProxied = !isLoopbackHost(c.req.header('Host') ?? '') || c.req.header('X-Forwarded-For') !== undefined;
    if (!isProxied && (await isOwnProgram(this.#app, connectionOf(c)))) return credential;
    const hint = 'Open a sign-in link at this address, or send "Authorization: Bearer TOKEN".';
    const message = "A browser's cookie works only in the console that it signed in to.";
    throw unauthorized('no_session_key', message, hint);
  }

  /**
   * Like `authenticate`, but a browser's cookie is accepted without its key, which a browser cannot send when it opens a
   * page. Use this only for a page that has no data in it, or that needs another secret too.
   */
  async identify(c: Context): Promise<Credential> {
    const bearer = /^Bearer +(\S+)$/i.exec(c.req.header('Authorization') ?? '')?.[1];
    if (bearer) return { token: this.#require(await tokenWithSecret(this.#app, bearer)), channel: 'api' };
    const cookie = this.cookieOf(c);
    if (!cookie) {
      const hint = 'Open the link that "countersign serve" printed, or send "Authorization: Bearer TOKEN".';
      throw unauthorized('no_token', 'This needs a token.', hint);
    }
    // A refusal never deletes the cookie. By the time it arrives, another tab may have signed in and got a new one.
    // So a browser goes on sending an old cookie, and that does not count as a failed sign-in.
    const session = await sessionWithCookie(this.#app, cookie);
    if (session?.endedAt !== null)
      throw unauthorized('signed_out', 'This browser is signed out.', 'Open a sign-in link to sign in again.');
    const token = this.#require(await tokenWithId(this.#app, session.token), unauthorized);
    return { token, channel: 'web', session: session.id };
  }

  /** Checks a credential again, for a response that continues long after its caller was authenticated. */
  async isStillValid(credential: Credential): Promise<boolean> {
    if (credential.channel === 'web' && !(await isSignedIn(this.#app, credential.session))) return false;
    const token = await tokenWithId(this.#app, credential.token.id);
    return token !== undefined && this.#statusOf(token) === 'active';
  }

  /**
   * Sets a new session's cookie, and returns its key if it has one. Only a sign-in link's token gets a cookie: a script's
   * could otherwise answer as if from a browser.
   */
  async signIn(c: Context, secret: string): Promise<string | undefined> {
    const app = this.#app;
    const token = this.#require(await tokenWithSecret(app, secret));
    const { name } = token;
    if (!canSignIn(token)) {
      const hint = 'Make a link for a browser with "countersign token create NAME --sign-in".';
      throw new HttpError(403, 'not_sign_in', `The token "${name}" is for the API alone.`, { hint });
    }
    const by = await remoteCaller(app, connectionOf(c), await tokenHolder(app, token, 'web'));
    // The new cookie replaces this one in the browser, so a later sign-out could not end a copy of it.
    const oldCookie = this.cookieOf(c);
    const replaced = oldCookie && (await sessionWithCookie(app, oldCookie));
    if (replaced) await endSession(app, replaced.id, by);
    const key = newSessionKey(c, this.#project);
    const cookie = newCookie(key);
    await startSession(app, token, cookie, by);
    this.setCookie(c, cookie);
    this.#log('info', 'http.signed_in', `${name} signed in.`, { name });
    return key;
  }

  cookieOf(c: Context): string | undefined {
    return getCookie(c, this.#cookie);
  }

  setCookie(c: Context, cookie: string): void {
    const secure = this.#isHttps(c);
    setCookie(c, this.#cookie, cookie, { httpOnly: true, sameSite: 'Lax', secure, maxAge: COOKIE_SECONDS });
  }

  /** A bearer token has no session to end. */
  async signOut(c: Context, credential: Credential, by: Actor): Promise<void> {
    if (credential.channel !== 'web') return;
    await endSession(this.#app, credential.session, by);
    deleteCookie(c, this.#cookie);
  }

  /**
   * The error for an invalid credential. Every request comes from loopback, even through a tunnel, so callers cannot be
   * limited by address. The rate limit therefore applies only to failures, and a valid token always works.
   */
  fail(code: string, message: string, hint: string): HttpError {
    const now = performance.now();
    if (now - this.#failures.since >= WINDOW_MS) this.#failures = { since: now, count: 0 };
    const count = ++this.#failures.count;
    if (count <= LIMITS.failedSignIns) {
      this.#log('warn', 'http.refused', message, { code });
      return unauthorized(code, message, hint);
    }
    const tooMany = 'There have been too many failed sign-ins.';
    if (count === LIMITS.failedSignIns + 1)
      this.#log('warn', 'http.limited', `${tooMany} No more are logged this minute.`);
    const headers = { 'Retry-After': String(Math.ceil((this.#failures.since + WINDOW_MS - now) / 1000)) };
    return new HttpError(429, 'too_many_failures', tooMany, { hint: 'A valid token or link still works.', headers });
  }

  #require(token: Token | undefined, refuse = this.fail.bind(this)): Token {
    const status = token && this.#statusOf(token);
    if (token && status === 'active') return token;
    const hint = 'Use the link that "countersign serve" printed, or make a token with "countersign token create".';
    if (!token) throw refuse('bad_token', 'The token is not one of this project.', hint);
    throw refuse(`token_${status}`, `The token "${token.name}" is ${status}.`, hint);
  }

  #statusOf(token: Token): ReturnType<typeof tokenStatus> {
    return tokenStatus(token.id === this.ownToken ? { ...token, expiresAt: null } : token, this.#app.clock.now());
  }

  #isHttps(c: Context): boolean {
    const isPublic = !isLoopbackHost(c.req.header('Host') ?? '');
    return c.req.header('X-Forwarded-Proto') === 'https' || (isPublic && this.#publicUrl()?.protocol === 'https:');
  }
}

function unauthorized(code: string, message: string, hint: string): HttpError {
  return new HttpError(401, code, message, { hint, headers: CHALLENGE });
}
