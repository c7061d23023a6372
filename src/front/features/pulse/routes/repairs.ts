import * as z from 'zod/mini';
import { optional, required, text } from '../../../../core/yaml/fields.ts';
import { repairJob, repairsOf, rollBackJob } from '../../../../features/pulse/index.ts';
import { finishOrAccept, PREFER_HEADER } from '../../../http/api/long-work.ts';
import { route } from '../../../http/api/route.ts';
import { maybe, named, note, string, time } from '../../../http/api/schemas.ts';
import { findingOf } from './findings.ts';

const view = named(
  'Repair',
  z.object({
    id: required(string, 'The run in which the agent took its turn.'),
    finding: string,
    agent: string,
    status: string,
    reason: maybe,
    summary: required(maybe, "The agent's own account, which nothing has checked."),
    trial: z.nullable(z.object({ result: string, reason: maybe, run: maybe })),
    decision: required(maybe, 'The decision that approves it.'),
    diff: string,
    started_at: time,
  }),
);

const latest = z.object({ repair: required(z.nullable(view), 'Null if the work goes on.') });
const statuses = { 200: 'It has finished', 202: "It goes on. The finding's repairs show how" };

export const REPAIR_ROUTES = [
  route({
    id: 'listRepairs',
    method: 'GET',
    path: '/api/findings/:finding/repairs',
    summary: "A finding's repairs, newest first",
    returns: z.array(view),
    handle: async (call) => repairsOf(call.app, await findingOf(call)),
  }),
  route({
    id: 'repairFinding',
    method: 'POST',
    path: '/api/findings/:finding/repairs',
    summary: 'Have an agent fix the script, for a person to approve',
    body: z.strictObject({ agent: optional(text, 'Which agent takes the turn.'), note }),
    headers: PREFER_HEADER,
    returns: latest,
    statuses,
    async handle(call) {
      const { app, by, body } = call;
      const request = { finding: await findingOf(call), agent: body.agent, note: body.note ?? undefined };
      return { repair: (await finishOrAccept(call, await repairJob(app, request, by))) ?? null };
    },
  }),
  route({
    id: 'rollBackRepair',
    method: 'POST',
    path: '/api/findings/:finding/roll-back',
    summary: "Undo a finding's latest repair",
    headers: PREFER_HEADER,
    returns: latest,
    statuses,
    async handle(call) {
      const job = await rollBackJob(call.app, await findingOf(call), call.by);
      return { repair: (await finishOrAccept(call, job)) ?? null };
    },
  }),
];
