import { Hono } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { SIGN_IN_PARAMETER } from '../../core/access/session-key.ts';
import { logError } from '../../runtime/feature/worker-loop.ts';
import { mountApi } from './api/mount.ts';
import type { Route } from './api/route.ts';
import { mountAnswerPage } from './pages/answer.ts';
import { ADD_KEY_SCRIPT, failurePage, page } from './pages/page.ts';
import { signIn, signInPage } from './pages/sign-in.ts';
import { mountSignalLinks } from './pages/signal-link.ts';
import { mountMoveToLocalhost } from './pages/to-localhost.ts';
import { checkAddress, defaultHeaders } from './requests/guards.ts';
import { readForm } from './requests/parse.ts';
import { isOpenedWithoutKey } from './requests/session-key.ts';
import { consoleFiles } from './responses/console-files.ts';
import { type Failure, failureOf, HttpError } from './responses/errors.ts';
import type { Context, Env, MountHooks, Site } from './site.ts';

/**
 * Serves `/hooks/` and nothing else. It answers to any host name, such as a tunnel's: these handlers read no cookie, so
 * a page on another origin gains nothing by calling them.
 */
export function hooksRouter(site: Site, hooks: MountHooks[]): Hono<Env> {
  const hono = new Hono<Env>({ strict: false });
  hono.use(site.traffic.watch(site.log), defaultHeaders);
  for (const mount of [mountSignalLinks, ...hooks]) mount(hono, site);
  hono.notFound(() => {
    throw new HttpError(404, 'no_route', 'There is nothing here.', { hint: 'Send webhooks to POST /hooks/WORKFLOW.' });
  });
  hono.onError((error, c) => c.json({ error: prepareFailure(site, c, error).error }));
  return hono;
}

/** Every handler but that of `/healthz` starts by checking a credential: a token, a cookie or a signed link. */
export function router(site: Site, routes: Route[], hooks: Hono<Env>): Hono<Env> {
  const { app, log, auth, traffic } = site;
  const hono = new Hono<Env>({ strict: false });
  hono.all('/hooks/*', (c) => hooks.fetch(c.req.raw, c.env));
  hono.use(traffic.watch(log), defaultHeaders, checkAddress(site.publicUrl));

  hono.get('/healthz', async (c) => {
    const isUp = await app.store.head('').then(Boolean, () => false);
    const status = site.draining.aborted ? 'draining' : isUp ? 'ok' : 'no_store';
    return c.json({ status }, status === 'ok' ? 200 : 503);
  });
  mountApi(hono, site, routes);
  mountAnswerPage(hono, site);
  mountMoveToLocalhost(hono, site);

  const serveConsole = consoleFiles();
  hono.get('*', async (c) => {
    const token = c.req.query('token');
    if (token !== undefined) return signIn(site, c, token);
    await auth.identify(c);
    if (c.req.query(SIGN_IN_PARAMETER) !== undefined) throw new HttpError(401, 'no_token', 'This needs a token.');
    return serveConsole(c);
  });
  hono.post('*', async (c) => signIn(site, c, (await readForm(c)).get('token') ?? ''));
  hono.notFound(async (c) => {
    await auth.authenticate(c);
    throw new HttpError(405, 'bad_method', `This page takes no ${c.req.method}.`, { headers: { Allow: 'GET, POST' } });
  });

  hono.onError((error, c) => {
    const failure = prepareFailure(site, c, error);
    if (failure.error.code === 'no_session_key' && isOpenedWithoutKey(c)) return page(c, 'Opening', ADD_KEY_SCRIPT);
    const { path } = c.req;
    const isForPerson = !path.startsWith('/api/') && c.req.header('Accept')?.includes('text/html');
    if (!isForPerson) return c.json({ error: failure.error });
    const needsToken = [401, 429].includes(failure.status) || failure.error.code === 'not_sign_in';
    // Signing in cannot mend a bad link.
    return needsToken &&
      !(path.startsWith('/answer/') && ['bad_link', 'too_many_failures'].includes(failure.error.code))
      ? signInPage(c, failure)
      : failurePage(c, failure);
  });
  return hono;
}

/** Sets the status and the headers of the response to an error, and logs the error if it is the server's fault. */
function prepareFailure({ log }: Site, c: Context, error: unknown): Failure {
  const failure = failureOf(error);
  if (failure.status >= 500 && !c.env.incoming.errored) logError(log, 'http.error', error, { path: c.req.path });
  c.status(failure.status as ContentfulStatusCode);
  for (const [name, value] of Object.entries(failure.headers)) c.header(name, value);
  return failure;
}
