import type { Hono } from 'hono';
import * as z from 'zod/mini';
import { remoteCaller } from '../../../app/access/remote-caller.ts';
import { tokenHolder } from '../../../app/access/tokens.ts';
import { suggest } from '../../../core/text/words.ts';
import { readJson, readQuery } from '../requests/parse.ts';
import { HttpError } from '../responses/errors.ts';
import { type Context, connectionOf, type Env, type Site } from '../site.ts';
import { respond } from './idempotency.ts';
import { type Route, scopesOf } from './route.ts';

const NOTHING = z.strictObject({});

export function mountApi(hono: Hono<Env>, site: Site, routes: Route[]): void {
  for (const route of routes) hono.on(route.method, route.path, (c) => call(site, route, c));
  for (const path of new Set(routes.map((route) => route.path))) {
    const Allow = routes.flatMap((route) => (route.path === path ? route.method : [])).join(', ');
    hono.all(path, async (c) => {
      await site.auth.authenticate(c);
      throw new HttpError(405, 'bad_method', `This route takes ${Allow}, not ${c.req.method}.`, { headers: { Allow } });
    });
  }
  hono.all('/api/*', async (c) => {
    await site.auth.authenticate(c);
    const plain = routes.flatMap(({ path }) => (path.includes(':') ? [] : path));
    const hint = `${suggest(c.req.path, [...new Set(plain)])} /api/openapi.json describes them all.`;
    throw new HttpError(404, 'no_route', `There is no route ${c.req.path}.`, { hint });
  });
}

async function call(site: Site, route: Route, c: Context): Promise<Response> {
  const { app, auth } = site;
  const credential = await auth.authenticate(c);
  const { name, scope } = credential.token;
  if (!scopesOf(route).includes(scope)) {
    const hint = `It needs a token with the scope ${scopesOf(route).join(' or ')}.`;
    throw new HttpError(403, 'scope', `The token "${name}" has the scope ${scope}, which does not allow this.`, {
      hint,
    });
  }
  const query = readQuery(c, route.query ?? NOTHING);
  const holder = await tokenHolder(app, credential.token, credential.channel);
  const isRead = route.method === 'GET';
  const by = isRead ? holder : await remoteCaller(app, connectionOf(c), holder);
  const body = isRead ? {} : await readJson(c, route.body ?? NOTHING);
  const param = (key: string): string => c.req.param(key) ?? '';
  return respond(route, { c, site, app, credential, by, param, query, body } as Parameters<Route['handle']>[0]);
}
