import * as z from 'zod/mini';
import { recentCosts } from '../../../app/status/costs.ts';
import { spend } from '../../../app/status/spend.ts';
import { LIMITS } from '../../../core/limits.ts';
import { optional, required } from '../../../core/yaml/fields.ts';
import { route } from '../api/route.ts';
import { named, string, workflowFilter } from '../api/schemas.ts';

const spent = z.object({
  cost_usd: required(z.number(), 'The sum of the costs that agents reported.'),
  side_cost_usd: required(z.number(), 'The part of it that went on upgrades, reviews and repairs.'),
  input_tokens: z.number(),
  output_tokens: z.number(),
  turns: z.int(),
  unpriced_turns: required(z.int(), 'The turns that have reported no cost, and so are not in `cost_usd`.'),
});

export const COST_ROUTES = [
  route({
    id: 'getSpend',
    method: 'GET',
    path: '/api/spend',
    summary: 'What agents used in the last days: in all, by day, by workflow and by purpose',
    query: z.strictObject({
      days: optional(z.int().check(z.gte(1), z.lte(LIMITS.spendDays)), 'How many, up to today. The default is 30.'),
      timezone: optional(string, 'The zone whose days are counted. The default is UTC.'),
      workflow: workflowFilter,
    }),
    returns: named(
      'Spend',
      z.object({
        timezone: string,
        total: spent,
        days: z.array(z.extend(spent, { day: string })),
        workflows: z.array(z.extend(spent, { workflow: string })),
        purposes: z.array(z.extend(spent, { purpose: string })),
      }),
    ),
    handle: ({ app, query }) => spend(app, query),
  }),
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
        unpriced_turns: required(z.int(), 'How many of their turns reported no cost.'),
        usage: z.nullable(
          z.object({ input_tokens: z.number(), output_tokens: z.number(), cost_usd: z.nullable(z.number()) }),
        ),
      }),
    ),
    // Read the raw query, because a parsed list is split at commas and a workflow's name may contain one.
    handle: ({ app, c }) => recentCosts(app, c.req.queries('workflow') ?? []),
  }),
];
