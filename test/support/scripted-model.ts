import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { LLMock } from '@copilotkit/aimock';
import { onTestFinished } from 'vitest';

/** Words, which end the turn; a call to a tool; a command for the agent's own shell tool; or an HTTP error. */
export type Reply =
  | string
  | { call: string; with: object }
  | { shell: string }
  | { status: number; message: string; type?: string; retryAfter?: number };

/** The replies of one turn, in order. A function chooses them by the prompt. The last is repeated. */
export type Script = Reply[] | ((prompt: string) => Reply[]);

/** What every scripted reply says that it used. */
export const TOKENS = { input: 1000, output: 100 };

const USAGE = {
  ...{ prompt_tokens: TOKENS.input, completion_tokens: TOKENS.output, total_tokens: TOKENS.input + TOKENS.output },
  ...{ input_tokens: TOKENS.input, output_tokens: TOKENS.output },
  ...{ promptTokenCount: TOKENS.input, candidatesTokenCount: TOKENS.output },
  totalTokenCount: TOKENS.input + TOKENS.output,
};

/** Each agent's shell tool, with its arguments. */
const SHELLS = {
  run_command: (command) => ({ command }),
  Bash: (command) => ({ command }),
  run_shell_command: (command) => ({ command }),
  exec_command: (cmd) => ({ cmd }),
  bash: (command) => ({ command, description: 'Run it' }),
};

/** A stand-in for a model, on loopback, in the Anthropic, OpenAI and Gemini formats. It follows its script and no more. */
export async function scriptedModel(script: Script) {
  const requests: { path: string; headers: IncomingHttpHeaders; body: string }[] = [];
  const mock = new LLMock({ host: '127.0.0.1', port: 0, logLevel: 'silent', chunkSize: 7 });
  mock.on({ predicate: () => true }, (request) => answer(script, request));
  await mock.start();

  // The mock's own journal drops large bodies, and an agent's are all large.
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const { url: path, method, headers } = request;
    try {
      const body = await text(request);
      requests.push({ path, headers, body });
      const reply = await fetch(mock.url + path, { method, body: body || undefined });
      const passed = [...reply.headers].filter(([name]) => name === 'content-type' || name === 'retry-after');
      response.writeHead(reply.status, Object.fromEntries(passed)).end(withNamespace(await reply.text(), body));
    } catch {
      response.destroy();
    }
  });
  const url = await listen(server);
  onTestFinished(() => mock.stop());
  return { url, requests, heard: () => requests.map(({ body }) => body).join('\n') };
}

/** Serves on a free loopback port until the test ends, and gives the address. */
export async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function answer(script: Script, { messages, tools = [] }) {
  const offered: string[] = tools.map((tool) => tool.function.name);
  // Agents ask for titles and summaries on the side, with no tools.
  if (offered.length === 0) return { content: 'A side request.', usage: USAGE };
  const asked = messages.filter(({ role }) => role === 'user').map(({ content }) => content);
  const replies = typeof script === 'function' ? script(asked.map(textOf).join('\n')) : script;
  const reply = replies[messages.filter(({ role }) => role === 'tool').length] ?? replies.at(-1);
  if (typeof reply === 'string') return { content: reply, usage: USAGE };
  if ('status' in reply) {
    const { status, retryAfter, ...error } = reply;
    return { status, retryAfter, error };
  }
  const shell = offered.find((name) => name in SHELLS);
  const [name, input] =
    'shell' in reply
      ? [shell, SHELLS[shell](reply.shell)]
      : [offered.find((name) => name === reply.call || name.endsWith(`_${reply.call}`)) ?? reply.call, reply.with];
  return { toolCalls: [{ name, arguments: JSON.stringify(input) }], usage: USAGE };
}

function textOf(content) {
  return Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : (content ?? '');
}

/** Codex groups each MCP server's tools in a namespace, and a call must name it. The mock knows nothing of that. */
function withNamespace(reply: string, request: string) {
  const groups = request.includes('"namespace"') ? (JSON.parse(request).tools ?? []) : [];
  return reply.replace(/"name":"(\w+)"/g, (pair, called) => {
    const group = groups.find(({ tools }) => tools?.some(({ name }) => name === called));
    return group ? `${pair},"namespace":"${group.name}"` : pair;
  });
}
