import { createServer } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { listen, scriptedModel } from '../support/scripted-model.ts';
import { oneTurn, recordOf } from './support.ts';

const CALL = { id: 'c', type: 'function', function: { name: 'set_output', arguments: '{"value":7}' } };
const USE = { id: 'c', type: 'tool_use', name: 'set_output', input: { value: 7 } };
const DONE = { type: 'text', text: 'Done.' };

const chat = (message: object) => JSON.stringify({ choices: [{ message }] });
const message = (block: object) => JSON.stringify({ type: 'message', content: [block] });
const events = (...list: object[]) => list.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
const streamed = (content_block: object, delta: object) =>
  events(
    { type: 'message_start', message: {} },
    { type: 'content_block_start', index: 0, content_block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' } },
    { type: 'message_stop' },
  );

/** A scripted model that gives these bodies in order at one path, and 404 at any other. */
function servingAt(path: string, bodies: readonly string[]) {
  const left = [...bodies];
  return listen(
    createServer(async (request, response) => {
      await text(request);
      response.writeHead(request.url === path ? 200 : 404).end(request.url === path ? left.shift() : '');
    }),
  );
}

const CHAT = [chat({ tool_calls: [CALL] }), chat({ content: 'Done.' })];
const STREAMS = [
  streamed({ ...USE, input: {} }, { type: 'input_json_delta', partial_json: '{"value":7}' }),
  streamed({ ...DONE, text: '' }, { ...DONE, type: 'text_delta' }),
];

test.for([
  ['whole chat completions, with no /v1', 'openai/one', '', '/chat/completions', CHAT],
  ['whole messages, under a prefix', 'anthropic/one', '/team/', '/team/v1/messages', [message(USE), message(DONE)]],
  ['streamed messages', 'anthropic/one', '/v1', '/v1/messages', STREAMS],
] as const)('a server that gives no usage takes a turn in %s', async ([, model, base, path, bodies]) => {
  const agent = { model, base_url: (await servingAt(path, bodies)) + base };

  const run = await oneTurn(agent, { expect: { checks: ['self.json == 7'] } }).json('run', 'main');

  expect(run).toMatchObject({ error: null, status: 'succeeded', usage: null });
  expect(recordOf(run.steps[0], 'stdout.log')).toBe('Done.\n');
});

test.for(['{"reason": "no file "a.csv""}', '"no file"'])('a report of failure as %s counts', async (garbled) => {
  const call = { ...CALL, function: { name: 'report_failure', arguments: garbled } };
  const base_url = await servingAt('/chat/completions', [chat({ tool_calls: [call] }), chat({ content: 'Sorry.' })]);

  const run = await oneTurn({ model: 'openai/one', base_url }).json('run', 'main');

  expect(run).toMatchObject({ status: 'failed', error: expect.stringContaining('The agent reported failure') });
});

test.for([
  ['is not called again if it asks for hours', { status: 429, retryAfter: 7200 }, 1, 'usage_limit'],
  ['is called three times if it is overloaded', { status: 503 }, 3, 'endpoint'],
] as const)('a server %s', async ([, reply, calls, cause]) => {
  const model = await scriptedModel([{ ...reply, message: 'Not now' }]);

  const run = await oneTurn({ model: 'one', base_url: model.url }).json('run', 'main', '--no-wait');

  expect(run.steps[0].history).toMatchObject([{ cause }]);
  expect(model.requests).toHaveLength(calls);
});

test("a model is called through the proxy, and the turn's tools are not", async () => {
  const model = await scriptedModel([{ call: 'set_output', with: { value: 7 } }, 'Done.']);
  const { port } = new URL(model.url);
  const tunnels = new Set();
  const proxy = createServer().on('connect', ({ url }, socket) => {
    tunnels.add(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const upstream = connect(Number(port), '127.0.0.1');
    for (const end of [socket, upstream]) end.on('error', () => {});
    socket.pipe(upstream).pipe(socket);
  });
  // The scripted model's own address, spelt so that it is not exempt from the proxy.
  const address = `[::ffff:7f00:1]:${port}`;
  const p = oneTurn({ model: 'one', base_url: `http://${address}` }, { expect: { checks: ['self.json == 7'] } });
  p.env.HTTP_PROXY = await listen(proxy);

  const run = await p.json('run', 'main');

  expect(run.error).toBe(null);
  expect([...tunnels]).toEqual([address]);
});
