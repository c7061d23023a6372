import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { processesNamed } from '../support/sandbox.ts';
import { type Reply, scriptedModel, TOKENS } from '../support/scripted-model.ts';
import { until } from '../support/wait.ts';
import { ECHO_SERVER, oneTurn, recordOf, traceOf } from './support.ts';

const KEYS = {
  '.env': 'ANTHROPIC_API_KEY=key-of-anthropic\nOPENAI_API_KEY=key-of-openai\nGEMINI_API_KEY=key-of-google',
};

/** Each format's settings, and the request that the model should then receive. */
const FORMATS = {
  Anthropic: [(url) => ({ model: 'anthropic/one', base_url: url }), '/v1/messages', 'x-api-key', 'key-of-anthropic'],
  'OpenAI Responses': [
    (url) => ({ model: 'openai/one', env: { OPENAI_BASE_URL: `${url}/v1` } }),
    '/v1/responses',
    'authorization',
    'Bearer key-of-openai',
  ],
  Google: [
    (url) => ({ model: 'google/one', base_url: url }),
    '/v1beta/models/one:streamGenerateContent?alt=sse',
    'x-goog-api-key',
    'key-of-google',
  ],
  // No provider's key goes to a server that was not given it.
  'Chat Completions': [(url) => ({ model: 'one', base_url: `${url}/v1` }), '/v1/chat/completions', 'authorization'],
} as const;

describe.for(Object.entries(FORMATS))('a scripted model in the %s format', ([, [settings, path, header, key]]) => {
  test("writes a file, runs a command without its key, and calls one of the turn's tools", async () => {
    const model = await scriptedModel([
      { call: 'write_file', with: { path: 'notes/forecast.txt', content: 'rain' } },
      { shell: 'cat notes/forecast.txt; env | grep -c key-of' },
      { call: 'set_output', with: { value: { millimetres: 3 } } },
      'The forecast is written.',
    ]);
    const agent = { ...settings(model.url), price: { input: 1, output: 10 } };
    const expectation = { files: ['notes/forecast.txt'], checks: ['self.json.millimetres == 3'] };

    const run = await oneTurn(agent, { expect: expectation }, KEYS).json('run', 'main');

    expect(run).toMatchObject({ status: 'succeeded', error: null });
    expect(run.usage).toEqual({ input_tokens: 4 * TOKENS.input, output_tokens: 4 * TOKENS.output, cost_usd: 0.008 });
    expect(recordOf(run.steps[0], 'stdout.log')).toBe('The forecast is written.\n');
    expect(traceOf(run.steps[0]).filter(({ type }) => type === 'tool_result')[1].output).toBe('rain0\n[exit 1]');
    expect(model.requests.map((request) => [request.path, request.headers[header]])).toEqual(
      Array(4).fill([path, key]),
    );
  });

  test('is cancelled in the middle of a command, and leaves no process', async () => {
    const sleeper = `sleeper-${randomUUID()}`;
    const model = await scriptedModel([{ shell: `trap '' TERM; exec -a ${sleeper} sleep 600` }]);
    const p = oneTurn(settings(model.url), {}, KEYS);
    const running = p.start('run', 'main', '--json');
    await until(() => processesNamed(sleeper).length > 0);

    await p.cli('cancel', (await p.json('runs'))[0].id);

    expect((await running.done).json.status).toBe('cancelled');
    expect(processesNamed(sleeper)).toEqual([]);
    expect(model.requests).toHaveLength(1);
  });
});

async function resultsOf(replies: Reply[], step = {}, files = {}) {
  const model = await scriptedModel([...replies, 'Done.']);
  const p = oneTurn({ model: 'one', base_url: model.url }, step, files);
  const run = await p.json('run', 'main');
  expect(run.error).toBe(null);
  return { p, results: traceOf(run.steps[0]).filter(({ type }) => type === 'tool_result') };
}

test('a tool that fails tells the model what to try, and an edit keeps the rest of a file as it was', async () => {
  const edit = (old_text: string) => ({ call: 'edit_file', with: { path: 'a.txt', old_text, new_text: 'un\ndeux' } });
  const before = Buffer.from('caf\xe9\r\none\r\ntwo\r\none\r\n', 'latin1');

  const { p, results } = await resultsOf(
    [
      edit('three'),
      edit('one'),
      edit('one\ntwo'),
      { call: 'read_file', with: { path: 'missing.txt' } },
      { call: 'read_file', with: { path: 'long.txt', from_line: 2 } },
      { call: 'write_file', with: { path: 7 } },
      { call: 'no_such_tool', with: {} },
      { call: 'set_output', with: {} },
    ],
    { workdir: '../../repo' },
    { 'repo/a.txt': before, 'repo/long.txt': `first\n${'0123456789abcde\n'.repeat(5000)}` },
  );

  expect(results.map(({ failed }) => failed ?? false)).toEqual([true, true, false, true, false, true, true, true]);
  expect(results[0].output).toContain('copy the passage exactly');
  expect(results[1].output).toContain('more than once');
  expect(results[4].output).toMatch(/^0123.*\[5,001 lines in all\. Go on from line 2050\.\]$/s);
  expect(readFileSync(p.path('repo/a.txt'), 'latin1')).toBe('caf\xe9\r\nun\r\ndeux\r\none\r\n');
});

test('a command that floods, lingers or never ends does not hold the turn', async () => {
  const { results } = await resultsOf([
    { shell: 'echo start; yes | head -c 20000000; echo end > /dev/stderr' },
    { shell: 'sleep 600 & echo started' },
    { call: 'run_command', with: { command: 'sleep 600', timeout_seconds: 1 } },
  ]);

  expect(results[0].output).toMatch(/^start\n[y\n]+\[19,96\d,\d+ characters left out\]\n[y\n]+end\n\[exit 0\]$/);
  expect(results[1].output).toBe('started\n[exit 0]');
  expect(results[2]).toMatchObject({ failed: true, output: expect.stringContaining('Killed after 1 s') });
});

test('what carries the output of a command is not in the way of pgrep, wait or kill', async () => {
  const { results } = await resultsOf([
    { shell: 'until [ $(pgrep -x -g 0 cat | wc -l) = 2 ]; do sleep 0.01; done; exec pgrep -g 0 -f no-such-server' },
    { shell: 'sleep 0.1 & wait; echo waited' },
    { shell: 'sleep 600 & kill $$' },
    { shell: 'echo tidied; kill 0' },
  ]);

  expect(results.map(({ output }) => output)).toEqual([
    '[exit 1]',
    'waited\n[exit 0]',
    '[exit SIGTERM]',
    'tidied\n[exit SIGTERM]',
  ]);
});

test("a command's output is whole although it is passed on late", async () => {
  const holdUp = 'relay=$(pgrep -x -g 0 cat) && kill -STOP $relay && { (sleep 1; kill -CONT $relay) & }';

  const { results } = await resultsOf([{ shell: `until ${holdUp}; do sleep 0.01; done; echo all of it; exit 3` }]);

  expect(results[0].output).toBe('all of it\n[exit 3]');
});

test("a model calls the tools of the step's MCP servers", async () => {
  const mcp_servers = { echo: { command: 'node', args: [ECHO_SERVER], secrets: ['GREETING'] } };

  const { results } = await resultsOf(
    [{ call: 'echo__greet', with: {} }],
    { mcp_servers },
    { '.env': 'GREETING=ahoy' },
  );

  expect(results).toMatchObject([{ output: 'The greeting is ***' }]);
});

test('a model that has passed its budget is not called again', async () => {
  const model = await scriptedModel([{ shell: 'true' }]);

  const run = await oneTurn({ model: 'one', base_url: model.url }, { budget: { tokens: 1500 } }).json('run', 'main');

  expect(run.steps[0].history).toMatchObject([{ status: 'failed', cause: 'budget' }]);
  expect(model.requests).toHaveLength(2);
});

test('with "api", the name is sent whole, under the key that "api_key" names', async () => {
  const model = await scriptedModel(['Done.']);
  const agent = { model: 'anthropic/one', base_url: model.url, api: 'chat', api_key: { secret: 'ROUTER' } };

  await oneTurn(agent, {}, { '.env': `${KEYS['.env']}\nROUTER=key-of-router` }).cli('run', 'main');

  const [{ headers, body }] = model.requests;
  expect([headers.authorization, JSON.parse(body).model]).toEqual(['Bearer key-of-router', 'anthropic/one']);
});
