import * as z from 'zod/mini';
import { flag, optional, required } from '../../../core/yaml/fields.ts';
import {
  openLadder,
  rungView,
  stuckUpgrades,
  upgradeAttempt,
  upgradeJob,
  upgrades,
} from '../../../features/upgrades/index.ts';
import { finishBeforeClosing, finishOrAccept, PREFER_HEADER } from '../../http/api/long-work.ts';
import { type Route, route } from '../../http/api/route.ts';
import { maybe, named, string, time, workflowFilter } from '../../http/api/schemas.ts';

const rung = named(
  'Rung',
  z.object({ from: string, to: string, description: maybe, file: string, required: z.boolean(), draft: z.boolean() }),
);

const outcome = {
  result: string,
  checks: z.array(z.object({ check: string, passed: z.boolean() })),
  files: z.array(z.object({ path: string, change: string })),
  backup: required(maybe, 'Where the files that it replaced are kept.'),
};
const diff = { diff: string, diff_truncated: z.boolean(), diff_masked: z.boolean() };

const attempt = named(
  'UpgradeAttempt',
  z.object({
    id: string,
    run: required(maybe, "The run that holds its steps' logs and turns."),
    workflow: string,
    from: string,
    to: string,
    reason: maybe,
    finished_at: time,
    ...outcome,
  }),
);

const upgradeStatus = named(
  'Standing',
  z.object({
    workflow: string,
    contract: maybe,
    current: required(maybe, 'The top of the ladder.'),
    status: string,
    owed: z.array(rung),
    stuck: z.nullable(z.object({ result: string, reason: string, decision: maybe, strikes: z.int() })),
    attempts: required(z.array(attempt), 'Given only when one workflow is asked for.'),
  }),
);

const results = named(
  'Climbs',
  z.object({
    finished: required(z.boolean(), 'If not, GET /api/upgrades shows how it goes on.'),
    workflows: z.array(
      z.object({
        workflow: string,
        contract: maybe,
        status: string,
        error: maybe,
        upgrades: z.array(z.object({ ...outcome, ...diff })),
        owed: z.array(rung),
      }),
    ),
  }),
);

function upgradeRoute(of: 'Fleet' | 'Workflow'): Route {
  return route({
    id: `upgrade${of}`,
    method: 'POST',
    path: of === 'Fleet' ? '/api/upgrades' : '/api/workflows/:name/upgrade',
    summary: `Apply ${of === 'Fleet' ? 'every' : 'a'} workflow's pending upgrades, without running it`,
    body: z.strictObject({
      dry_run: optional(flag, 'Try the rungs on a copy. The reply then waits for the diff, however long that takes.'),
      retry: optional(flag, 'Try again a rung that was declined, or that an answer says to leave.'),
    }),
    headers: PREFER_HEADER,
    returns: results,
    statuses: { 200: 'It has finished', 202: 'It goes on. These are the workflows that are done so far' },
    async handle(call) {
      const { app, site, by, param, body } = call;
      const request = { workflow: of === 'Fleet' ? undefined : param('name'), dryRun: body.dry_run, retry: body.retry };
      const job = upgradeJob(app, request, by);
      const all = await (body.dry_run ? finishBeforeClosing(call, job.work(site.closing)) : finishOrAccept(call, job));
      return { finished: all !== undefined, workflows: job.done };
    },
  });
}

export const UPGRADE_ROUTES = [
  route({
    id: 'getLadder',
    method: 'GET',
    path: '/api/ladder',
    summary: 'The upgrades in upgrades/, oldest first',
    returns: z.array(rung),
    handle: async ({ app }) => (await openLadder(app)).ladder.rungs.map(rungView),
  }),
  route({
    id: 'listUpgrades',
    method: 'GET',
    path: '/api/upgrades',
    summary: "Each workflow's pending upgrades, and why any is stuck",
    query: z.strictObject({ workflow: workflowFilter }),
    returns: z.array(upgradeStatus),
    handle: ({ app, query }) => upgrades(app, query.workflow),
  }),
  route({
    id: 'listStuckUpgrades',
    method: 'GET',
    path: '/api/stuck-upgrades',
    summary: 'The workflows that an upgrade has blocked',
    returns: z.array(upgradeStatus),
    handle: ({ app }) => stuckUpgrades(app),
  }),
  route({
    id: 'getUpgradeAttempt',
    method: 'GET',
    path: '/api/upgrades/:attempt',
    summary: 'One attempt at an upgrade, with its checks and its diff',
    returns: named('UpgradeAttemptWithDiff', z.extend(attempt, diff)),
    handle: ({ app, param }) => upgradeAttempt(app, param('attempt')),
  }),
  upgradeRoute('Workflow'),
  upgradeRoute('Fleet'),
];
