import { INTERNAL_ERROR, isJSONRPCRequest, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { RELAY_VARIABLE, type RemoteServer } from '../../core/agents/turn-config.ts';
import { messageOf } from '../../core/errors.ts';
import { useProxy } from '../network/proxy.ts';

// Relays between stdio and an MCP server on HTTP, for an agent that supports only stdio servers.
const { url, headers } = JSON.parse(process.env[RELAY_VARIABLE] ?? '') as RemoteServer;
const agent = new StdioServerTransport();
const server = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });

server.onmessage = (message) => {
  const version = 'result' in message && message.result.protocolVersion;
  if (typeof version === 'string') server.setProtocolVersion(version);
  void agent.send(message);
};
agent.onmessage = (message) =>
  server.send(message).catch(async (error) => {
    if (!isJSONRPCRequest(message)) return;
    await agent.send({ jsonrpc: '2.0', id: message.id, error: { code: INTERNAL_ERROR, message: messageOf(error) } });
  });
void Promise.all([useProxy(), server.start()]).then(() => agent.start());
