import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { ReadableStream } from 'node:stream/web';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import { packageVersion } from '../../../host/package.ts';
import type { Turn } from '../turn.ts';
import { callTool } from './call-tool.ts';
import { listTools, refusalBody } from './use-tool.ts';

/** The body is parsed already. Over these headers the SDK would turn a call away before it reached the journal. */
const AS_THE_SDK_EXPECTS = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };

/** Answers one MCP request of an open turn. Each stands alone, so the token is checked on every one. */
export async function serveMcp(
  turn: Turn,
  { method, headers, url }: IncomingMessage,
  parsedBody: unknown,
  response: ServerResponse,
): Promise<void> {
  const handler = createMcpHandler(() => serverFor(turn));
  response.once('close', () => handler.close());
  const request = new Request(`http://127.0.0.1${url}`, {
    method,
    headers: { ...(headers as Record<string, string>), ...AS_THE_SDK_EXPECTS },
  });
  const answer = await handler.fetch(request, { parsedBody });
  response.writeHead(answer.status, Object.fromEntries(answer.headers));
  if (!answer.body) return void response.end();
  // A caller that hangs up early is no fault of ours.
  await pipeline(Readable.fromWeb(answer.body as ReadableStream), response).catch(() => {});
}

/** The low-level server, so that an unknown tool or a bad argument too reaches the executor, and the journal. */
function serverFor(turn: Turn): Server {
  const server = new Server({ name: 'countersign', version: packageVersion() }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({ tools: listTools(turn.kind.tools) }));
  server.setRequestHandler('tools/call', async ({ params }) => {
    const call = { token: turn.grant.token, transport: 'mcp', tool: params.name, args: params.arguments } as const;
    const reply = await callTool(turn.run.runtime, call);
    const body = 'result' in reply ? reply.result : refusalBody(reply.error);
    return { content: [{ type: 'text', text: JSON.stringify(body) }], isError: 'error' in reply };
  });
  return server;
}
