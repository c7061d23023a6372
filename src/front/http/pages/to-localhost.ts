import { randomBytes } from 'node:crypto';
import type { Hono } from 'hono';
import { LOOPBACK } from '../../../core/access/local-address.ts';
import { keyFor } from '../requests/session-key.ts';
import { HttpError } from '../responses/errors.ts';
import type { Context, Env, Site } from '../site.ts';
import { redirectWithKey } from './sign-in.ts';

const TICKET_MS = 10_000;

/**
 * Moves a browser from 127.0.0.1 to `localhost`, since WebAuthn refuses an IP address. A cookie and its key belong
 * to one host name, so they are handed over by a ticket that works once. It stays the same session, which one sign-out ends.
 */
export function mountMoveToLocalhost(hono: Hono<Env>, { auth }: Site): void {
  const tickets = new Map<string, { cookie: string; key: string | undefined; page: string }>();
  hono.get('/to-localhost', async (c) => {
    const { hostname, port } = new URL(c.req.url);
    if (hostname === 'localhost') {
      const ticket = c.req.query('ticket') ?? '';
      const handed = tickets.get(ticket);
      if (tickets.delete(ticket) && handed) auth.setCookie(c, handed.cookie);
      return redirectWithKey(c, handed?.page ?? '/', handed?.key);
    }
    const { channel } = await auth.authenticate(c);
    const cookie = channel === 'web' && hostname === LOOPBACK && auth.cookieOf(c);
    if (!cookie) throw new HttpError(404, 'no_route', `This page is for a browser at ${LOOPBACK}.`);
    const ticket = randomBytes(32).toString('hex');
    tickets.set(ticket, { cookie, key: keyFor(c, cookie), page: ownPage(c) });
    setTimeout(() => tickets.delete(ticket), TICKET_MS).unref();
    return c.redirect(`http://localhost:${port}/to-localhost?ticket=${ticket}`, 303);
  });
}

/** Only a plain path is accepted, so that the redirect cannot lead to another site. */
function ownPage(c: Context): string {
  const page = c.req.query('page') ?? '';
  return /^(\/[\w-]+)+$/.test(page) ? page : '/';
}
