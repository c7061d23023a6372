// An MCP server on stdio, whose one tool says what its $GREETING is.
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';

const server = new McpServer({ name: 'echo', version: '1.0.0' });
server.registerTool('greet', { description: 'Gives the greeting' }, () => ({
  content: [{ type: 'text', text: `The greeting is ${process.env.GREETING}` }],
}));
await server.connect(new StdioServerTransport());
