import * as z from 'zod/mini';
import { diffRuns } from '../../../app/diff/diff-runs.ts';
import { optional, text } from '../../../core/yaml/fields.ts';
import { route } from '../api/route.ts';
import { maybe, string } from '../api/schemas.ts';

const amount = z.nullable(z.number());
const measures = { status: string, duration_ms: amount, cost_usd: amount, tokens: amount };
const run = z.object({ id: string, workflow: string, ...measures });
const visit = z.nullable(z.object({ run: string, path: string, ...measures }));
const changes = z.array(
  z.object({ aspect: string, name: string, before: maybe, after: maybe, diff: maybe, note: maybe }),
);
const step = z.object({ id: string, path: string, item: maybe, change: string, before: visit, after: visit, changes });

export const DIFF_ROUTES = [
  route({
    id: 'diffRuns',
    method: 'GET',
    path: '/api/runs/:run/diff',
    summary: 'What differs between a run and another, step by step',
    query: z.strictObject({
      before: optional(text, 'The run to compare it with. The default is the last one before it that succeeded.'),
    }),
    returns: z.object({ before: run, after: run, same: z.boolean(), changes, steps: z.array(step), left_out: z.int() }),
    handle: ({ app, param, query }) => diffRuns(app, { before: query.before, after: param('run') }),
  }),
];
