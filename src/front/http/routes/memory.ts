import * as z from 'zod/mini';
import { lookUp } from '../../../app/lists/lists.ts';
import { pageOf } from '../../../app/lists/pages.ts';
import { learnings } from '../../../app/memory/learnings.ts';
import { retract } from '../../../app/memory/retract.ts';
import type { IdKind } from '../../../core/journal/id-kinds.ts';
import { required, text } from '../../../core/yaml/fields.ts';
import { paged, type Route, route } from '../api/route.ts';
import { actor, named, PAGING, string, time, withLimit } from '../api/schemas.ts';

const retraction = named(
  'Retraction',
  z.object({ id: string, kind: string, workflow: string, why: string, retracted_at: time, retracted_by: actor }),
);

const learning = named(
  'Learning',
  z.object({
    id: string,
    text: string,
    run: string,
    step: string,
    agent: string,
    recorded_at: time,
    in_context: required(z.boolean(), 'Whether the next turn will be told it.'),
    retracted: z.nullable(retraction),
  }),
);

export function retractRoute(kind: IdKind, id: string): Route {
  return route({
    id,
    method: 'POST',
    path: `/api/${kind}s/:${kind}/retract`,
    summary: `Keep a ${kind} out of every later prompt`,
    body: z.strictObject({ why: required(text, 'What is wrong with it.') }),
    returns: retraction,
    handle: async ({ app, by, param, body }) => retract(app, (await lookUp(app, param(kind), kind)).id, body.why, by),
  });
}

export const MEMORY_ROUTES = [
  route({
    id: 'listLearnings',
    method: 'GET',
    path: '/api/workflows/:name/learnings',
    summary: "What a workflow's agents have learnt, newest first",
    query: z.strictObject(PAGING),
    returns: z.array(learning),
    handle: async ({ c, app, param, query }) =>
      paged(
        c,
        pageOf(await learnings(app, param('name')), withLimit(query), ({ id }) => id),
      ),
  }),
  retractRoute('learning', 'retractLearning'),
  retractRoute('decision', 'retractDecision'),
];
