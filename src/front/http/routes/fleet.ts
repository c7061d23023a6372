import * as z from 'zod/mini';
import { pageOf } from '../../../app/lists/pages.ts';
import { status, workerViews } from '../../../app/status/status.ts';
import { workflowView } from '../../../app/views/workflow-view.ts';
import { LIMITS } from '../../../core/limits.ts';
import { required } from '../../../core/yaml/fields.ts';
import { validateAll } from '../../../host/project/validation/validate.ts';
import { addedFields } from '../api/added-fields.ts';
import { paged, route } from '../api/route.ts';
import {
  decision,
  definition,
  lockUser,
  maybe,
  named,
  PAGING,
  problem,
  runHeadline,
  string,
  time,
} from '../api/schemas.ts';

const workflowStatus = named(
  'WorkflowStatus',
  z.object({
    name: string,
    description: maybe,
    contract: maybe,
    errors: required(z.int(), 'How many errors its file has.'),
    last_run: z.nullable(runHeadline),
    recent: required(z.array(string), 'The statuses of its latest runs, newest first.'),
    failing: required(z.nullable(z.boolean()), 'It has failed or been blocked since it last succeeded.'),
    open_decisions: z.int(),
    ...addedFields('workflow'),
  }),
);

const worker = named('Worker', z.object({ id: string, host: string, pid: z.int(), version: string, started_at: time }));

export const FLEET_ROUTES = [
  route({
    id: 'getStatus',
    method: 'GET',
    path: '/api/status',
    summary: 'Every workflow, and what needs attention',
    returns: named(
      'Status',
      z.object({
        project: string,
        workflows: z.array(workflowStatus),
        decisions: z.array(decision),
        active: z.array(runHeadline),
        ...addedFields('fleet'),
        locks: z.array(z.object({ name: string, holder: z.nullable(lockUser), waiting: z.array(lockUser) })),
        workers: z.array(worker),
        warnings: z.array(z.object({ code: string, message: string })),
      }),
    ),
    handle: ({ app }) => status(app),
  }),
  route({
    id: 'listWorkflows',
    method: 'GET',
    path: '/api/workflows',
    summary: 'The workflows, by name',
    description: `Without a limit, a page holds ${LIMITS.pageItems}.`,
    query: z.strictObject(PAGING),
    returns: z.array(workflowStatus),
    async handle({ c, app, query: { cursor, limit = LIMITS.pageItems } }) {
      const { workflows } = await status(app);
      return paged(
        c,
        pageOf(workflows, { cursor, limit }, ({ name }) => name),
      );
    },
  }),
  route({
    id: 'getWorkflow',
    method: 'GET',
    path: '/api/workflows/:name',
    summary: "A workflow's inputs, steps, YAML and problems",
    returns: named('Workflow', z.extend(definition, { problems: z.array(problem) })),
    handle: ({ app, param }) => workflowView(app, param('name')),
  }),
  route({
    id: 'listWorkers',
    method: 'GET',
    path: '/api/workers',
    summary: 'Each "serve" and "worker" that is alive on this store',
    returns: z.array(worker),
    handle: ({ app }) => workerViews(app),
  }),
  route({
    id: 'validate',
    method: 'GET',
    path: '/api/problems',
    summary: 'The problems that "validate" finds',
    returns: z.array(problem),
    handle: async ({ app: { project } }) => (await validateAll(project, project.root)).problems,
  }),
];
