import * as z from 'zod/mini';
import { recentCosts } from '../../../app/status/costs.ts';
import { LIMITS } from '../../../core/limits.ts';
import { required } from '../../../core/yaml/fields.ts';
import { route } from '../api/route.ts';
import { string } from '../api/schemas.ts';

export const COST_ROUTES = [
  route({
    id: 'listCosts',
    method: 'GET',
    path: '/api/costs',
    summary: 'What the agents of some workflows used in their latest runs',
    query: z.strictObject({
      workflow: required(z.array(string).check(z.maxLength(LIMITS.pageItems)), 'A name, given once for each.'),
    }),
    returns: z.array(
      z.object({
        workflow: string,
        runs: required(z.int(), 'How many runs are counted.'),
        usage: z.nullable(
          z.object({ input_tokens: z.number(), output_tokens: z.number(), cost_usd: z.nullable(z.number()) }),
        ),
      }),
    ),
    // Read the raw query, because a parsed list is split at commas and a workflow's name may contain one.
    handle: ({ app, c }) => recentCosts(app, c.req.queries('workflow') ?? []),
  }),
];
