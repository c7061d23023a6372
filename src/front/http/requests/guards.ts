import type { MiddlewareHandler } from 'hono';
import type { App } from '../../../app/app.ts';
import { isLoopbackHost } from '../../../core/access/local-address.ts';
import { lastValidSettings } from '../../../runtime/settings.ts';
import { HttpError } from '../responses/errors.ts';
import type { Env } from '../site.ts';

/**
 * The policy for any response that sets none, such as a file of evidence. It runs no script, and has an origin of its
 * own.
 */
const INERT = "sandbox; default-src 'none'; frame-ancestors 'none'";

const DEFAULT_HEADERS = {
  'Content-Security-Policy': INERT,
  'Cache-Control': 'no-store',
  'X-Content-Type-Options': 'nosniff',
  'X-Frame-Options': 'DENY',
  'X-Robots-Tag': 'noindex',
  // With "no-referrer", a browser would send our own forms with "Origin: null".
  'Referrer-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Cross-Origin-Opener-Policy': 'same-origin',
};

export const defaultHeaders: MiddlewareHandler<Env> = async (c, next) => {
  await next();
  const { headers } = c.res;
  for (const [name, value] of Object.entries(DEFAULT_HEADERS)) if (!headers.has(name)) headers.set(name, value);
};

export type PublicUrl = () => URL | undefined;

/**
 * Uses the last valid `public_url`, so that a bad edit to the settings does not lock out the person who comes to fix
 * it.
 */
export function watchPublicUrl(app: App): PublicUrl {
  const settings = lastValidSettings(app);
  return () => {
    const { publicUrl } = settings();
    return publicUrl ? new URL(publicUrl) : undefined;
  };
}

/**
 * Checks Host, against DNS rebinding, and Origin, against a page on another port of this machine. A browser sends our
 * cookie with such a page's requests, whatever SameSite says.
 */
export function checkAddress(publicUrl: PublicUrl): MiddlewareHandler<Env> {
  return async (c, next) => {
    const outside = publicUrl();
    const host = c.req.header('Host')?.toLowerCase() ?? '';
    const isLoopback = isLoopbackHost(host);
    if (!isLoopback && host.replace(/:\d+$/, '') !== outside?.hostname) {
      const hint = 'Use 127.0.0.1. Behind a tunnel or a proxy, set public_url in countersign.yaml to its address.';
      throw new HttpError(403, 'bad_host', 'This server does not answer to that host name.', { hint });
    }
    const origin = c.req.header('Origin');
    const isOurs = origin === outside?.origin || (isLoopback && origin === `http://${host}`);
    const isForeign =
      origin === undefined ? c.req.method !== 'GET' && /-site$/.test(c.req.header('Sec-Fetch-Site') ?? '') : !isOurs;
    if (isForeign) throw new HttpError(403, 'bad_origin', 'A page from another origin may not call this server.');
    if (c.req.url.includes('%00')) throw new HttpError(400, 'usage', 'The address holds a NUL character.');
    await next();
  };
}
