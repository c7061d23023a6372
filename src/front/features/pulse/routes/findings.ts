import * as z from 'zod/mini';
import { lookUp } from '../../../../app/lists/lists.ts';
import { pageOf } from '../../../../app/lists/pages.ts';
import { flag, optional, required } from '../../../../core/yaml/fields.ts';
import {
  acknowledge,
  dismiss,
  FINDING_STATUSES,
  finding,
  findings,
  undismiss,
} from '../../../../features/pulse/index.ts';
import { type Call, paged, route } from '../../../http/api/route.ts';
import { maybe, named, note, PAGING, string, time, withLimit, workflowFilter } from '../../../http/api/schemas.ts';
import { retractRoute } from '../../../http/routes/memory.ts';

const view = named(
  'Finding',
  z.object({
    id: string,
    workflow: string,
    step: maybe,
    module: string,
    rule: string,
    subject: string,
    severity: z.enum(['high', 'low']),
    status: z.enum(FINDING_STATUSES),
    message: string,
    advice: string,
    before: maybe,
    after: maybe,
    first_run: maybe,
    last_run: maybe,
    count: z.int(),
    evidence: z.array(z.object({ run: maybe, path: maybe, file: maybe, text: string })),
    examples: z.nullable(
      z.object({ columns: z.array(string), rows: z.array(z.array(string)), marked: z.array(string) }),
    ),
    opened_at: time,
  }),
);

export async function findingOf({ app, param }: Call): Promise<string> {
  return (await lookUp(app, param('finding'), 'finding')).id;
}

export const FINDING_ROUTES = [
  route({
    id: 'listFindings',
    method: 'GET',
    path: '/api/findings',
    summary: 'Unresolved findings: the high ones, and then the newest',
    query: z.strictObject({
      workflow: workflowFilter,
      all: optional(flag, 'Resolved and dismissed ones too.'),
      ...PAGING,
    }),
    returns: z.array(view),
    handle: async ({ c, app, query }) =>
      paged(
        c,
        pageOf(await findings(app, query), withLimit(query), ({ id }) => id),
      ),
  }),
  route({
    id: 'getFinding',
    method: 'GET',
    path: '/api/findings/:finding',
    summary: 'A finding, with its evidence and its changes of status',
    returns: z.extend(view, {
      history: z.array(z.object({ at: time, status: z.enum(FINDING_STATUSES), reason: maybe, run: maybe })),
      reopened: required(maybe, 'Why it is open again, if it is.'),
    }),
    handle: async (call) => finding(call.app, await findingOf(call)),
  }),
  route({
    id: 'acknowledgeFinding',
    method: 'POST',
    path: '/api/findings/:finding/ack',
    summary: 'Acknowledge a finding',
    body: z.strictObject({ note }),
    returns: view,
    handle: async (call) => acknowledge(call.app, await findingOf(call), call.by, call.body.note ?? undefined),
  }),
  route({
    id: 'dismissFinding',
    method: 'POST',
    path: '/api/findings/:finding/dismiss',
    summary: 'Dismiss a finding as a false alarm',
    body: z.strictObject({ note }),
    returns: view,
    handle: async (call) => dismiss(call.app, await findingOf(call), call.by, call.body.note ?? undefined),
  }),
  route({
    id: 'undismissFinding',
    method: 'POST',
    path: '/api/findings/:finding/undismiss',
    summary: 'Undo a dismissal',
    body: z.strictObject({ note }),
    returns: view,
    handle: async (call) => undismiss(call.app, await findingOf(call), call.by, call.body.note ?? undefined),
  }),
  retractRoute('finding', 'retractFinding'),
];
