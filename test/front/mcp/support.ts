import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { CLI, type TestProject } from '../../support/project.ts';
import { QUICK_START } from '../../support/quick-start.mjs';

export const ATTACHED = { 'countersign.yaml': { agents: { default: { attached: true } } } };

interface ClientOptions {
  name?: string;
  /** Plays the person. Without it the client cannot elicit. */
  person?: (question) => object | Promise<object>;
  /** The 2026 revision, in which a question comes back as a result and the call is made again. */
  modern?: boolean;
}

export const chooses = (option: string, note?: string) => ({
  action: 'accept',
  content: { option, ...(note && { note }) },
});

/** Starts `countersign mcp` under the official client, as an editor does. */
export async function connect(p: TestProject, { name = 'editor', person, modern }: ClientOptions = {}) {
  p.completeSettings();
  const client = new Client(
    { name, version: '1' },
    {
      capabilities: person ? { elicitation: { form: {} } } : {},
      ...(modern && { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    },
  );
  if (person) client.setRequestHandler('elicitation/create', ({ params }) => person(params));
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [...QUICK_START, CLI, 'mcp'],
    cwd: p.root,
    env: p.env,
  });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const closed = new Promise((resolve) => (client.onclose = resolve));

  const send = async (name: string, args: object, isError: boolean) => {
    const result = await client.callTool({ name, arguments: args });
    const { text } = result.content[0];
    if ((result.isError ?? false) !== isError)
      throw new Error(`${name} ${isError ? 'was not refused' : 'failed'}: ${text}`);
    return JSON.parse(text);
  };
  return {
    client,
    call: (name: string, args = {}) => send(name, args, false),
    refused: async (name: string, args = {}) => (await send(name, args, true)).error,
    async kill() {
      process.kill(transport.pid, 'SIGKILL');
      await closed;
    },
  };
}
