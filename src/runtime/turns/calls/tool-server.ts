import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { CountersignError, messageOf, StepError } from '../../../core/errors.ts';
import { isObject, tryParseJson } from '../../../core/json/json.ts';
import { LIMITS } from '../../../core/limits.ts';
import { formatBytes } from '../../../core/text/words.ts';
import type { Runtime } from '../../runtime.ts';
import type { Turn } from '../turn.ts';
import { badArguments } from './bad-arguments.ts';
import { callTool } from './call-tool.ts';
import { grantsOf } from './grants.ts';
import { listTools, refusalBody, type ToolReply } from './use-tool.ts';

const ROUTE = /^(?:\/turns\/(?<claimed>[\w-]+))?\/(?:(?<mcp>mcp)|tools(?:\/(?<tool>[^/?]+))?)\/?(?:\?|$)/;
const STATUS: Record<string, number> = {
  no_token: 401,
  unknown_token: 401,
  turn_ended: 401,
  not_granted: 403,
  not_found: 404,
  wrong_method: 405,
  too_large: 413,
  too_many_calls: 429,
};

const ports = new WeakMap<Runtime['store'], Promise<number>>();

/** Where a turn's tools are served. The port is bound at the first turn and kept until exit, to refuse late calls. */
export async function turnUrl({ run: { runtime }, grant }: Turn): Promise<string> {
  const port = ports.get(runtime.store) ?? listen(runtime);
  ports.set(runtime.store, port);
  return `http://127.0.0.1:${await port}/turns/${grant.id}`;
}

async function listen(runtime: Runtime): Promise<number> {
  // An idle connection is left for the agent to close. Closing it here could meet a call on its way, and lose it.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) =>
    serve(runtime, request, response).catch((error) => {
      if (!request.complete) return void response.destroy();
      runtime.warn(`A tool call failed: ${messageOf(error)}`);
      if (response.headersSent) response.destroy();
      else send(response, 500, { error: { code: 'internal', message: 'The engine could not carry out the call.' } });
    }),
  );
  server.on('connection', (socket) => socket.unref());
  await once(server.listen(0, '127.0.0.1').unref(), 'listening').catch((error) => {
    ports.delete(runtime.store);
    throw new StepError(`No port on 127.0.0.1 could be opened for the turn's tools: ${messageOf(error)}`);
  });
  return (server.address() as AddressInfo).port;
}

async function serve(runtime: Runtime, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const route = ROUTE.exec(request.url ?? '')?.groups;
  if (!route) return reply(response, { error: fault('not_found', 'This port serves only /mcp and /tools/NAME.') });
  const token = /^Bearer +(\S+) *$/i.exec(request.headers.authorization ?? '')?.[1];
  const caller = { token, claimed: route.claimed };
  const body = await readBody(request);
  const turn = grantsOf(runtime).withToken(token)?.turn;

  if (route.mcp) {
    if (turn && !(body instanceof CountersignError))
      return (await import('./mcp.ts')).serveMcp(turn, request, body, response);
    const name = isObject(body) && isObject(body.params) ? body.params.name : undefined;
    const tool = typeof name === 'string' ? name : null;
    return reply(response, await callTool(runtime, { ...caller, transport: 'mcp', tool, args: body }));
  }
  if (turn && route.tool === undefined) return send(response, 200, { tools: listTools(turn.kind.tools) });
  const args = request.method === 'POST' ? body : fault('wrong_method', 'Call a tool with POST.');
  reply(response, await callTool(runtime, { ...caller, transport: 'http', tool: route.tool ?? null, args }));
}

/** The JSON that was sent, whatever its content type, or why it cannot be read. */
async function readBody(request: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes <= LIMITS.toolCallBytes) chunks.push(chunk);
  }
  if (bytes > LIMITS.toolCallBytes)
    return fault('too_large', `A call holds up to ${formatBytes(LIMITS.toolCallBytes)}. Write a file instead.`);
  if (bytes === 0) return undefined;
  return tryParseJson(Buffer.concat(chunks).toString()) ?? badArguments('The body must be a JSON object.');
}

function fault(code: string, message: string): CountersignError {
  return new CountersignError('usage', message, { code });
}

function reply(response: ServerResponse, outcome: ToolReply): void {
  if ('result' in outcome) send(response, 200, outcome.result);
  else {
    const { error } = outcome;
    send(response, STATUS[error.code] ?? (error.kind === 'usage' ? 400 : 409), refusalBody(error));
  }
}

function send(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(`${JSON.stringify(body)}\n`);
}
