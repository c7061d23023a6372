import { type CallToolResult, createMCPClient, type MCPClient } from '@ai-sdk/mcp';
import { Experimental_StdioMCPTransport as StdioTransport } from '@ai-sdk/mcp/mcp-stdio';
import { dynamicTool, type Tool, type ToolSet } from 'ai';
import type { Server } from '../../../core/agents/turn-config.ts';
import { messageOf } from '../../../core/errors.ts';
import { OWN_SERVER } from '../../../core/settings/mcp-servers.ts';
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
        execute: async (input, context) => resultText((await execute(input, context)) as CallToolResult),
      });
      tools.push([(prefix + name).replace(/[^\w-]/g, '_').slice(0, NAME_CHARS), call]);
    }
    cursor = page.nextCursor;
  } while (cursor);
  return { client, tools };
}
