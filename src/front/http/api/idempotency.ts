import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { atMostOnce } from '../../../app/access/at-most-once.ts';
import { sha256 } from '../../../core/hash.ts';
import { canonicalJson } from '../../../core/json/json.ts';
import type { Route } from './route.ts';

export const KEY_HEADER = {
  'Idempotency-Key': 'However often a request with this key is sent within a day, it is carried out once.',
};

export function takesKey({ method, readsKeyItself }: Route): boolean {
  return method === 'POST' && !readsKeyItself;
}

/** Calls a route's handler. A repeat of a POST with the same `Idempotency-Key` gets the first reply instead. */
export async function respond(route: Route, call: Parameters<Route['handle']>[0]): Promise<Response> {
  const { c, app, credential, query, body } = call;
  const handle = async (): Promise<Response> => {
    const result = await route.handle(call);
    return result instanceof Response ? result : c.json(result as object);
  };
  const given = c.req.header('Idempotency-Key');
  if (!given || !takesKey(route)) return handle();

  const key = sha256(JSON.stringify([credential.token.id, c.req.path, given]));
  const request = sha256(canonicalJson([query, body]));
  const { reply, isRepeat } = await atMostOnce(app, { key, request }, async () => {
    const response = await handle();
    return { status: response.status as ContentfulStatusCode, text: await response.text() };
  });
  if (isRepeat) c.header('Idempotent-Replayed', 'true');
  return c.body(reply.text, reply.status, { 'Content-Type': 'application/json' });
}
