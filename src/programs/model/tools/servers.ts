import { type CallToolResult, createMCPClient, type MCPClient } from '@ai-sdk/mcp';
import { Experimental_StdioMCPTransport as StdioTransport } from '@ai-sdk/mcp/mcp-stdio';
import { dynamicTool, type Tool, type ToolCallRepairFunction, type ToolSet } from 'ai';
import type { Server } from '../../../core/agents/turn-config.ts';
import { messageOf } from '../../../core/errors.ts';
import { isObject } from '../../../core/json/json.ts';
import { OWN_SERVER } from '../../../core/settings/mcp-servers.ts';
import { REPORT_FAILURE } from '../../../core/turns/turn-events.ts';
import { Failure } from '../../turn/failure.ts';
import { resultText } from './result-text.ts';

const CONNECT_MS = 60_000;
/** The longest name that every provider takes. */
const NAME_CHARS = 64;

export interface Connected {
  tools: ToolSet;
  close(): Promise<unknown>;
}

/** The turn's own tools keep the names that its prompt gives them. Another server's are `server__tool`. */
export async function connectServers(servers: Server[], signal: AbortSignal): Promise<Connected> {
  const connected = await Promise.all(
    servers.map((server) =>
      connect(server, signal).catch((error) => {
        throw new Failure(
          'set_up',
          `the MCP server "${server.name}" did not connect (${messageOf(error)}). Check it in "mcp_servers"`,
        );
      }),
    ),
  );
  return {
    tools: Object.fromEntries(connected.flatMap(({ tools }) => tools)),
    close: () => Promise.allSettled(connected.map(({ client }) => client.close())),
  };
}

/** The SDK drops a call whose arguments are not JSON. A report of failure must arrive, so their text becomes its reason. */
export const repairFailureReport: ToolCallRepairFunction<ToolSet> = async ({ toolCall }) =>
  toolCall.toolName === REPORT_FAILURE ? { ...toolCall, input: JSON.stringify({ reason: toolCall.input }) } : null;

async function connect(server: Server, signal: AbortSignal): Promise<{ client: MCPClient; tools: [string, Tool][] }> {
  const options = { signal, timeout: CONNECT_MS };
  const client = await createMCPClient({
    clientName: 'countersign',
    initializationOptions: options,
    transport:
      'url' in server
        ? { type: 'http', url: server.url, headers: server.headers }
        : new StdioTransport({ ...server, env: { ...(process.env as Record<string, string>), ...server.env } }),
  });
  const prefix = server.name === OWN_SERVER ? '' : `${server.name}__`;
  const tools: [string, Tool][] = [];
  let cursor: string | undefined;
  do {
    const page = await client.listTools({ params: cursor ? { cursor } : undefined, options });
    for (const [name, { description, inputSchema, execute }] of Object.entries(client.toolsFromDefinitions(page))) {
      const call = dynamicTool({
        description,
        inputSchema: inputSchema as Tool['inputSchema'],
        execute: async (input, context) => {
          const args = prefix + name === REPORT_FAILURE && !isObject(input) ? { reason: String(input) } : input;
          return resultText((await execute(args, context)) as CallToolResult);
        },
      });
      tools.push([(prefix + name).replace(/[^\w-]/g, '_').slice(0, NAME_CHARS), call]);
    }
    cursor = page.nextCursor;
  } while (cursor);
  return { client, tools };
}
