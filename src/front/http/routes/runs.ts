import * as z from 'zod/mini';
import { lookUp } from '../../../app/lists/lists.ts';
import { runPage } from '../../../app/lists/pages.ts';
import { askToCancel, finishCancelling } from '../../../app/runs/cancel-run.ts';
import { retryRun } from '../../../app/runs/retry-run.ts';
import { startingToken, triggerRun } from '../../../app/runs/trigger-run.ts';
import { headlineOf } from '../../../app/views/run-headline.ts';
import { type RunView, runView } from '../../../app/views/run-view.ts';
import { runDefinition } from '../../../app/views/workflow-view.ts';
import { RUN_STATUSES } from '../../../core/runs/run-events.ts';
import { anyValue, flag, optional, required, text } from '../../../core/yaml/fields.ts';
import { logError } from '../../../runtime/feature/worker-loop.ts';
import { addedFields } from '../api/added-fields.ts';
import { PREFER_HEADER, resultIfSoon } from '../api/long-work.ts';
import { type Call, paged, type Route, route } from '../api/route.ts';
import {
  actor,
  decision,
  definition,
  lockUser,
  masked,
  maybe,
  maybeTime,
  named,
  PAGING,
  runHeadline,
  string,
  time,
  withLimit,
  workflowFilter,
} from '../api/schemas.ts';
import { HttpError } from '../responses/errors.ts';

const values = z.record(string, z.unknown());

const step = z.object({
  id: string,
  path: required(string, 'Names this visit, such as `each#1[3]/fetch#2`.'),
  item: required(maybe, 'In a `for_each` loop, the start of its item, as JSON.'),
  kind: string,
  status: string,
  attempts: z.int(),
  exit_code: z.nullable(z.int()),
  error: maybe,
  started_at: time,
  finished_at: maybeTime,
  files: z.array(z.object({ name: string, bytes: z.int(), hash: string, masked })),
  checks: z.array(z.object({ check: string, passed: z.boolean() })),
  child: required(maybe, 'The run that a `workflow` step started.'),
});

const loop = named(
  'Loop',
  z.object({
    id: string,
    path: string,
    summary: required(string, 'Such as "37 succeeded, 2 rejected, 1 failed".'),
    counts: z.record(string, z.int()),
    items: z.array(
      z.object({ index: z.int(), item: z.unknown(), status: string, rejected: z.boolean(), error: maybe }),
    ),
  }),
);

const run = named(
  'Run',
  z.extend(runHeadline, {
    contract: maybe,
    trigger: string,
    started_by: actor,
    inputs: values,
    outputs: values,
    steps: z.array(step),
    failed_step: required(maybe, 'The path of the visit whose failure ended it.'),
    loops: z.array(loop),
    decisions: z.array(decision),
    locks: z.array(
      z.extend(lockUser, { name: string, status: z.enum(['held', 'waiting']), holder: z.nullable(lockUser) }),
    ),
    waits: z.array(z.object({ run: string, path: string, signal: maybe, since: time, until: maybeTime })),
    signals: z.array(z.object({ name: string, status: z.enum(['kept', 'taken']), data: z.unknown(), sent_by: actor })),
    outcomes: z.array(z.object({ text: string, met: z.nullable(z.boolean()) })),
    ...addedFields('run'),
  }),
);

const filter = {
  status: optional(z.array(z.enum(RUN_STATUSES)), 'Only those with one of these statuses. Commas may part them.'),
  q: optional(string, "Words to find in its inputs, items and errors, its id or its workflow's name."),
  from: optional(string, 'Only those that started at or after this date or time, or within a duration such as `7d`.'),
  to: optional(string, 'Only those that started at or before it. A date stands for the whole day.'),
  ...PAGING,
};
const listed = z.array(
  named(
    'ListedRun',
    z.extend(runHeadline, {
      trigger: maybe,
      started_by: z.nullable(actor),
      inputs_summary: string,
      match: required(z.nullable(z.object({ kind: string, path: maybe, text: string })), 'Where `q` was found.'),
    }),
  ),
);

const startBody = z.strictObject({
  inputs: optional(z.record(string, anyValue), "The run's inputs, by name."),
  typed_inputs: optional(
    z.record(string, string),
    'Inputs as text, read as `--input` reads them, so that no digit is lost.',
  ),
  hold: optional(flag, "Make this run's soft gates hard."),
  idempotency_key: optional(text, 'The same as the header, for a caller that cannot set one.'),
});

const START = {
  method: 'POST',
  description: 'The run is queued, and a worker executes it.',
  scopes: ['trigger'],
  readsKeyItself: true,
  headers: { 'Idempotency-Key': 'However often a request with this key is sent, it starts one run of the workflow.' },
  returns: run,
  statuses: { 201: 'A new run', 200: 'The run that this key started before' },
} satisfies Partial<Route>;

async function start(call: Call<unknown, z.output<typeof startBody>>, workflow: string): Promise<RunView> {
  const { c, site, app, credential, by, body } = call;
  const { inputs = {}, typed_inputs: typed, hold = false } = body;
  const key = c.req.header('Idempotency-Key') || body.idempotency_key;
  if (body.idempotency_key && body.idempotency_key !== key)
    throw new HttpError(400, 'bad_body', 'The Idempotency-Key header and "idempotency_key" differ.', {
      hint: 'Give one of them.',
    });
  const { run: id, isNew } = await triggerRun(
    app,
    { workflow, inputs, typed, hold, key, token: credential.token.name },
    by,
  );
  // A repeated key may belong to another caller's run, so access is checked. A new run is already recorded, so its call
  // must not be refused.
  if (!isNew) await requireReadable(call, id);
  const view = await runView(app, id).finally(site.nudge);
  c.status(isNew ? 201 : 200);
  c.header('Location', `/api/runs/${id}`);
  return view;
}

async function requireReadable({ app, credential: { token } }: Call, id: string): Promise<void> {
  if (token.scope !== 'trigger' || (await startingToken(app, id)) === token.name) return;
  throw new HttpError(403, 'scope', `The token "${token.name}" may read only the runs that it started.`);
}

export async function runOf({ app, param }: Call): Promise<string> {
  return (await lookUp(app, param('run'), 'run')).id;
}

export const RUN_ROUTES = [
  route({
    id: 'listRuns',
    method: 'GET',
    path: '/api/runs',
    summary: 'Runs, newest first',
    query: z.strictObject({ workflow: workflowFilter, ...filter }),
    returns: listed,
    handle: async ({ c, app, query }) => paged(c, await runPage(app, withLimit(query))),
  }),
  route({
    id: 'listWorkflowRuns',
    method: 'GET',
    path: '/api/workflows/:name/runs',
    summary: "A workflow's runs, newest first",
    query: z.strictObject(filter),
    returns: listed,
    handle: async ({ c, app, query, param }) =>
      paged(c, await runPage(app, { ...withLimit(query), workflow: param('name') })),
  }),
  route({
    ...START,
    id: 'startRun',
    path: '/api/workflows/:name/runs',
    summary: 'Start a run',
    body: startBody,
    handle: (call) => start(call, call.param('name')),
  }),
  route({
    ...START,
    id: 'createRun',
    path: '/api/runs',
    summary: 'Start a run of the workflow that the body names',
    body: z.extend(startBody, { workflow: required(text, 'Its name.') }),
    handle: (call) => start(call, call.body.workflow),
  }),
  route({
    id: 'getRun',
    method: 'GET',
    path: '/api/runs/:run',
    summary: 'A run, with its steps, attempts and decisions',
    description: 'A trigger token may read the runs that it started.',
    scopes: ['read', 'trigger'],
    returns: run,
    async handle(call) {
      // Prefixes would let a trigger token list the ids of other runs.
      const id = call.credential.token.scope === 'trigger' ? call.param('run') : await runOf(call);
      await requireReadable(call, id);
      return runView(call.app, id);
    },
  }),
  route({
    id: 'getRunHeadline',
    method: 'GET',
    path: '/api/runs/:run/headline',
    summary: "A run's workflow, status and times, without its steps",
    returns: runHeadline,
    handle: async (call) => headlineOf(call.app, await runOf(call)),
  }),
  route({
    id: 'getRunDefinition',
    method: 'GET',
    path: '/api/runs/:run/definition',
    summary: 'The definition that a run started with',
    returns: definition,
    handle: async (call) => runDefinition(call.app, await runOf(call)),
  }),
  route({
    id: 'cancelRun',
    method: 'POST',
    path: '/api/runs/:run/cancel',
    summary: 'Stop a run and its processes; its finally steps still run',
    body: z.strictObject({ force: optional(flag, 'End its finally steps too, as when one hangs.') }),
    headers: PREFER_HEADER,
    returns: run,
    statuses: { 200: 'It has ended', 202: 'It has been asked to end, and has not yet' },
    async handle(call) {
      const { c, site, app, by, body } = call;
      const id = await runOf(call);
      await askToCancel(app, id, by, body.force);
      // This is not left to the worker, so that cancelling does not have to wait for a free slot.
      const ending = finishCancelling(app, id, { signal: site.closing }).catch((error) =>
        // The cancellation is recorded and a worker will finish it, so the caller must not see this error as a refusal.
        logError(site.log, 'http.error', error, { path: c.req.path }),
      );
      await resultIfSoon(call, ending);
      const view = await runView(app, id);
      c.status(view.finished_at ? 200 : 202);
      return view;
    },
  }),
  route({
    id: 'retryRun',
    method: 'POST',
    path: '/api/runs/:run/retry',
    summary: 'Run again from the failed step, with its scripts as they are now',
    returns: named(
      'RetriedRun',
      z.extend(run, {
        edited: required(z.array(string), 'YAML files that have changed since. The run keeps its own.'),
      }),
    ),
    async handle(call) {
      const { site, app, by } = call;
      const id = await runOf(call);
      const { edited } = await retryRun(app, id, by, { queued: true });
      return { ...(await runView(app, id).finally(site.nudge)), edited };
    },
  }),
];
