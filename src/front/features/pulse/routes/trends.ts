import * as z from 'zod/mini';
import { LIMITS } from '../../../../core/limits.ts';
import { optional, required } from '../../../../core/yaml/fields.ts';
import { findingTrend, workflowTrend } from '../../../../features/pulse/index.ts';
import { route } from '../../../http/api/route.ts';
import { maybe, named, string, time } from '../../../http/api/schemas.ts';
import { findingOf } from './findings.ts';

const amount = z.nullable(z.number());

export const TREND_ROUTES = [
  route({
    id: 'getWorkflowTrend',
    method: 'GET',
    path: '/api/workflows/:name/trend',
    summary: "The duration, cost and metrics of a workflow's latest runs, oldest first",
    query: z.strictObject({ limit: optional(z.int().check(z.gte(1), z.lte(LIMITS.pageItems)), 'How many runs.') }),
    returns: named(
      'WorkflowTrend',
      z.object({
        workflow: string,
        metrics: z.array(
          z.object({ key: string, step: string, name: string, goal: z.optional(maybe), target: amount }),
        ),
        runs: z.array(
          z.object({
            run: string,
            at: time,
            status: string,
            duration_ms: amount,
            cost_usd: amount,
            metrics: required(z.record(string, z.number()), 'By the `key` of each metric.'),
            readings: required(z.record(string, z.int()), 'How many readings each metric is the mean of.'),
            code_changed: required(z.array(string), 'The steps whose code was new in it.'),
            findings: required(z.array(z.object({ id: string, rule: string })), 'Those that it opened.'),
          }),
        ),
      }),
    ),
    handle: ({ app, param, query }) => workflowTrend(app, param('name'), query),
  }),
  route({
    id: 'getFindingTrend',
    method: 'GET',
    path: '/api/findings/:finding/trend',
    summary: 'The field or metric that a finding is about, run by run',
    returns: named(
      'FindingTrend',
      z.object({
        measure: string,
        unit: string,
        before: maybe,
        after: maybe,
        points: z.array(z.object({ run: string, at: time, value: amount, drifted: z.boolean() })),
      }),
    ),
    handle: async (call) => findingTrend(call.app, await findingOf(call)),
  }),
];
