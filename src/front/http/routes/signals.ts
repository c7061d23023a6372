import * as z from 'zod/mini';
import { sendSignal } from '../../../app/runs/send-signal.ts';
import type { Json, JsonObject } from '../../../core/json/json.ts';
import { tryParseSpelledJson } from '../../../core/json/parse-spelled.ts';
import { optional } from '../../../core/yaml/fields.ts';
import { route } from '../api/route.ts';
import { named, string } from '../api/schemas.ts';
import { readText } from '../requests/parse.ts';
import { runOf } from './runs.ts';

export const SIGNAL_ROUTES = [
  route({
    id: 'sendSignal',
    method: 'POST',
    path: '/api/runs/:run/signals/:name',
    summary: 'Send a signal that a run waits for, or will wait for',
    description: "The body is the signal's data, or { data } for data of any type, and may be empty.",
    query: z.strictObject({ key: optional(string, 'The same as the header, for a caller that cannot set one.') }),
    body: z.looseObject({}),
    readsKeyItself: true,
    headers: { 'Idempotency-Key': 'Signals with the same key count once. Without one, those with the same data do.' },
    returns: named(
      'SentSignal',
      z.object({ run: string, signal: string, status: z.enum(['delivered', 'kept', 'repeat']) }),
    ),
    async handle(call) {
      const { c, app, site, by, param, query } = call;
      const id = await runOf(call);
      // The body has been checked. It is parsed again so that a version such as 3.10 keeps its spelling.
      const data = dataIn((tryParseSpelledJson(await readText(c)) ?? {}) as JsonObject);
      const key = query.key || c.req.header('Idempotency-Key');
      return sendSignal(app, id, { name: param('name'), data, key }, by).finally(site.nudge);
    },
  }),
];

function dataIn(body: JsonObject): Json {
  const keys = Object.keys(body);
  return keys.every((key) => key === 'data') ? (body.data ?? null) : body;
}
