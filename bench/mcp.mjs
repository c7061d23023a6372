import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI, median, project, scaled } from './support.mjs';

const ROUNDS = scaled(100);
const WORKFLOWS = 10;
const TARGET_MS = 10;
const TARGET_BYTES = 8000;

const WORKFLOW = {
  steps: [
    ...Array.from({ length: 10 }, (_, index) => ({ id: `s${index}`, run: 'echo done' })),
    { id: 'review', checkpoint: 'Send it?', reviews: ['s9'] },
  ],
};

/** Round trips through the official client, of each call that does no step work, on a run that waits at a gate. */
export default async function mcp() {
  const files = Array.from({ length: WORKFLOWS }, (_, index) => [`workflows/w${index}/workflow.yaml`, WORKFLOW]);
  const client = new Client({ name: 'bench', version: '1' });
  const cwd = project(Object.fromEntries(files));
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], cwd }));
  try {
    const bytes = Buffer.byteLength(JSON.stringify(await client.listTools()));
    const listing = {
      name: 'MCP tools/list',
      figure: `${bytes} bytes`,
      target: 'under 8 KB',
      met: bytes < TARGET_BYTES,
    };
    return [...(await timeCalls(client)), listing];
  } finally {
    await client.close();
  }
}

async function timeCalls(client) {
  const call = async (name, args, refusal) => {
    const began = performance.now();
    const { text } = (await client.callTool({ name, arguments: args })).content[0];
    const ms = performance.now() - began;
    const value = JSON.parse(text);
    if (value.error?.code !== refusal) throw new Error(`${name} gave ${text}`);
    return { ms, value };
  };
  const { id: run } = (await call('start_run', { workflow: 'w0' })).value;
  const gate = { session_index: run };
  const calls = [
    ['list_workflows', {}],
    ['validate_workflow', { workflow: 'w0' }],
    ['list_runs', {}],
    ['get_run', { run }],
    ['get_logs', { run }],
    ['list_findings', {}],
    ['list_checkpoints', {}],
    ['yield_checkpoint', gate],
    ['present_checkpoint', gate],
    ['respond_checkpoint', { ...gate, option_id: 'approve' }, 'person_required'],
    ['resume_checkpoint', gate, 'still_open'],
  ];
  const times = calls.map(() => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, given] of calls.entries()) times[index].push((await call(...given)).ms);
  return times.map(median).map((ms, index) => ({
    name: `MCP ${calls[index][0]}${calls[index][2] ? ', refused' : ''}`,
    figure: `${ms.toFixed(1)} ms at the median`,
    target: `under ${TARGET_MS} ms`,
    met: ms < TARGET_MS,
  }));
}
