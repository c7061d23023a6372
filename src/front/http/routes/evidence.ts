import * as z from 'zod/mini';
import { conversation } from '../../../app/evidence/conversation.ts';
import { type AttemptAddress, LOGS, logSizes, openOutput, openRecord } from '../../../app/evidence/evidence-files.ts';
import { flag, optional, positiveInt, required, text } from '../../../core/yaml/fields.ts';
import { type Call, route } from '../api/route.ts';
import { string } from '../api/schemas.ts';
import { HttpError } from '../responses/errors.ts';
import { FILE_STATUSES, RANGE_HEADER, sendFile } from '../responses/send-file.ts';
import { runOf } from './runs.ts';

const attempt = {
  step: required(text, "A visit's path, or a step's id for its latest visit."),
  attempt: optional(positiveInt, "Which attempt. The default is the visit's last."),
};

export const download = optional(flag, 'Have a browser save it.');

const FILE = {
  method: 'GET',
  query: z.strictObject({ ...attempt, download }),
  headers: RANGE_HEADER,
  returns: '*/*',
  statuses: FILE_STATUSES,
} as const;

async function addressOf(call: Call<Omit<AttemptAddress, 'run'>>): Promise<AttemptAddress> {
  return { ...call.query, run: await runOf(call) };
}

export const EVIDENCE_ROUTES = [
  route({
    id: 'listLogs',
    method: 'GET',
    path: '/api/runs/:run/logs',
    summary: 'How much each attempt has printed',
    returns: z.array(
      z.object({
        step: string,
        path: string,
        attempt: z.int(),
        status: string,
        bytes: z.object({ stdout: z.int(), stderr: z.int() }),
      }),
    ),
    handle: async (call) => logSizes(call.app, await runOf(call)),
  }),
  route({
    ...FILE,
    id: 'getLog',
    path: '/api/runs/:run/logs/:log',
    summary: "An attempt's stdout or stderr, while it runs too",
    description: 'To follow it, ask for the range from its last size. Until there is more, the status is 416.',
    returns: 'text/plain',
    async handle(call) {
      const log = call.param('log');
      if (log !== 'stdout' && log !== 'stderr')
        throw new HttpError(404, 'not_found', `There is no log "${log}".`, { hint: 'Use stdout or stderr.' });
      return sendFile(call.c, await openRecord(call.app, await addressOf(call), LOGS[log]), call.query.download);
    },
  }),
  route({
    id: 'getTrace',
    method: 'GET',
    path: '/api/runs/:run/trace',
    summary: "An agent's messages, thoughts and tool calls, while its turn runs too",
    query: z.strictObject({ ...attempt, from: optional(z.int().check(z.gte(0)), 'The `next` of the reply before.') }),
    returns: z.object({
      events: z.array(z.object({ type: string })),
      next: required(z.int(), 'Where to read on from, now or once the agent has said more.'),
      more: required(z.boolean(), 'Whether there is more to read now.'),
      reply: required(z.nullable(z.object({ text: string, truncated: z.boolean() })), 'Its reply, on the last page.'),
    }),
    handle: async (call) => conversation(call.app, await addressOf(call), call.query.from),
  }),
  route({
    ...FILE,
    id: 'getFile',
    path: '/api/runs/:run/files/:name{.+}',
    summary: 'A file that an attempt wrote, with secrets masked',
    handle: async (call) =>
      sendFile(call.c, await openOutput(call.app, await addressOf(call), call.param('name')), call.query.download),
  }),
  route({
    ...FILE,
    id: 'getRecord',
    path: '/api/runs/:run/records/:name',
    summary: "One of the engine's own files for an attempt, such as prompt.md",
    handle: async (call) =>
      sendFile(call.c, await openRecord(call.app, await addressOf(call), call.param('name')), call.query.download),
  }),
];
