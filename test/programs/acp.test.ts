import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { HAS_SANDBOX, processesNamed } from '../support/sandbox.ts';
import { until } from '../support/wait.ts';
import { oneTurn, posingAs, recordOf, scriptedAgent, traceOf, withAgent } from './support.ts';

test('any ACP agent gets the prompt, its model and its servers, and is allowed what it asks, once', async () => {
  const agent = scriptedAgent(`
    say('Let me look.');
    update('tool_call', { toolCallId: 't', title: 'List', status: 'pending' });
    const options = ['reject_once', 'allow_always', 'allow_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
    const allowed = await ask('session/request_permission', { toolCall: { toolCallId: 't', rawInput: { all: true } }, options });
    const read = await ask('fs/read_text_file', { path: 'anything.txt' });
    update('tool_call_update', { toolCallId: 't', status: 'completed', rawOutput: 'two files' });
    say(JSON.stringify({ allowed, read, heard }));`);
  const mcp_servers = {
    tracker: { url: 'http://127.0.0.1:1/mcp', bearer: { secret: 'TRACKER' } },
    local: { command: ['node', 'bin/server.mjs'], env: { MODE: 'dry' } },
  };
  const p = oneTurn(
    { ...agent, model: 'large' },
    { mcp_servers },
    { '.env': 'TRACKER=tracker-key', 'bin/server.mjs': '' },
  );

  const [step] = (await p.json('run', 'main')).steps;

  const { allowed, read, heard } = JSON.parse(recordOf(step, 'stdout.log'));
  expect(allowed.result.outcome.optionId).toBe('allow_once');
  expect(read.error.code).toBe(-32601);
  expect(heard['session/prompt'].prompt[0].text).toBe(recordOf(step, 'prompt.md'));
  expect(heard['session/set_config_option'].value).toBe('large');
  expect(heard['session/new'].mcpServers).toMatchObject([
    { name: 'countersign', type: 'http' },
    { name: 'tracker', headers: [{ name: 'Authorization', value: 'Bearer ***' }] },
    {
      name: 'local',
      command: 'node',
      args: [p.path('bin/server.mjs')],
      env: expect.arrayContaining([{ name: 'MODE', value: 'dry' }]),
    },
  ]);
  expect(traceOf(step).slice(1, 4)).toMatchObject([
    { type: 'message', text: 'Let me look.' },
    { type: 'tool_call', tool: 'List', input: { all: true } },
    { type: 'tool_result', output: 'two files' },
  ]);
});

test('logs shows the trace, with a secret masked although it came in pieces, and no control characters', async () => {
  const agent = scriptedAgent(`
    update('tool_call', { toolCallId: 't', title: 'Clear\\x1b[2J', status: 'failed', rawOutput: 'x '.repeat(100000) });
    for (const letter of 'The key is ' + process.env.KEY) say(letter);
    return { usage: { inputTokens: 30, cachedReadTokens: 60, outputTokens: 10, totalTokens: 100 } };`);
  const p = oneTurn({ ...agent, secrets: ['KEY'] }, {}, { '.env': 'KEY=open-sesame' });
  const { id, usage } = await p.json('run', 'main');

  const { stdout } = await p.cli('logs', id);
  const [{ trace }] = await p.json('logs', id);

  expect(stdout).toMatch(/called +Clear\\x1b\[2J\s+\S+ +error +x x/);
  expect(stdout).toMatch(/said +The key is \*\*\*\n/);
  expect(stdout).toMatch(/used +100 tokens/);
  expect(stdout).toMatch(/\[[\d,]+ characters left out\]/);
  expect(trace).toContainEqual(expect.objectContaining({ type: 'message', text: 'The key is ***' }));
  expect(usage).toMatchObject({ input_tokens: 90, output_tokens: 10 });
});

test.for([
  ['heeds it', `await cancelled; say('Winding up.'); return { stopReason: 'cancelled' };`, ['Winding up.']],
  ['ignores it', `process.on('SIGTERM', () => {}); await new Promise(() => {});`, []],
])('a cancelled agent is asked to stop, and is gone afterwards if it %s', async ([, rest, lastWords]) => {
  const name = `agent-${randomUUID().slice(0, 8)}`;
  const p = oneTurn(scriptedAgent(`process.title = '${name}'; setInterval(() => {}, 1000); ${rest}`));
  const running = p.start('run', 'main', '--json');
  await until(() => processesNamed(name).length > 0);

  await p.cli('cancel', (await p.json('runs'))[0].id);

  const run = (await running.done).json;
  expect(run.status).toBe('cancelled');
  expect(traceOf(run.steps[0]).flatMap(({ text }) => text ?? [])).toEqual(lastWords);
  expect(processesNamed(name)).toEqual([]);
});

test('with no sandbox, an agent does not outlive an engine that was killed', async () => {
  const name = `agent-${randomUUID().slice(0, 8)}`;
  const agent = scriptedAgent(`process.title = '${name}'; await new Promise(() => setInterval(() => {}, 1000));`);
  const running = withAgent(oneTurn(undefined), agent, { sandbox: 'off' }).start('run', 'main');
  await until(() => processesNamed(name).length > 0);

  await running.kill();

  await until(() => processesNamed(name).length === 0);
});

test('a turn is stopped as its cost passes the budget', async () => {
  const agent = scriptedAgent(`
    update('usage_update', { used: 10, size: 1000, cost: { amount: 0.75, currency: 'USD' } });
    await cancelled;
    return { stopReason: 'cancelled' };`);

  const run = await oneTurn(agent, { budget: { usd: 0.5 } }).json('run', 'main');

  expect(run.steps[0].history).toMatchObject([{ cause: 'budget', usage: { cost_usd: 0.75 } }]);
});

test("an agent can renew its user's login, and change nothing else in its folder", async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const p = oneTurn(undefined);
  const own = join(p.env.HOME, '.codex');
  p.write({ [`${own}/auth.json`]: { token: 'old' }, [`${own}/config.toml`]: 'model = "mine"' });
  const renew = `cat auth.json config.toml; echo '{"token":"new"}' > next; mv next auth.json`;
  const meddle = `for at in . ${own}; do echo hook >> $at/config.toml; touch $at/hooks.json; done 2>/dev/null; true`;
  withAgent(p, posingAs(p, 'codex', `say(sh(${JSON.stringify(`cd $CODEX_HOME; ${renew}; ${meddle}`)}))`));

  const [step] = (await p.json('run', 'main')).steps;

  expect(recordOf(step, 'stdout.log')).toMatch(/"old".*model = "mine"/s);
  expect(p.read(own, 'auth.json')).toBe('{"token":"new"}\n');
  expect(p.read(own, 'config.toml')).toBe('model = "mine"');
  expect(readdirSync(own)).toEqual(['auth.json', 'config.toml']);
});

test('a login that is renewed elsewhere reaches a turn that is under way', async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const p = oneTurn(undefined, { workdir: '.' });
  const login = join(p.env.HOME, '.codex/auth.json');
  const wait = 'touch waiting; until grep new $CODEX_HOME/auth.json; do sleep 0.05; done';
  withAgent(p.write({ [login]: { token: 'old' } }), posingAs(p, 'codex', `say(sh('${wait}'))`));
  const running = p.start('run', 'main', '--json');
  await until(() => p.exists('workflows/main/waiting'));

  p.write({ [login]: { token: 'new' } });

  expect((await running.done).json.status).toBe('succeeded');
});

test("a work folder's settings are hidden from an agent that would load them, or else it does not start", async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const planted = ['repo/.gemini/settings.json', 'repo/app/.gemini/.env', 'repo/GEMINI.md', 'repo/app/lib/GEMINI.md'];
  const p = oneTurn(
    undefined,
    { workdir: '../../repo/app' },
    Object.fromEntries(planted.map((path) => [path, 'planted'])),
  );
  const agent = posingAs(
    p,
    'gemini',
    `say('Found: ' + sh('cat ${planted.map((path) => p.path(path)).join(' ')} || true; git init -q && git add --all'))`,
  );

  const confined = await withAgent(p, agent).json('run', 'main');
  const exposed = await withAgent(p, agent, { sandbox: 'off' }).json('run', 'main');

  expect(recordOf(confined.steps[0], 'stdout.log')).toBe('Found:\n');
  expect(exposed.error).toContain(`with no sandbox to hide ${p.path('repo/app/.gemini')}`);
});

test("an agent that takes no MCP server on HTTP gets the turn's tools on stdio", async () => {
  const agent = scriptedAgent(`
    const [{ command, args, env }] = heard['session/new'].mcpServers;
    const { spawn } = await import('node:child_process');
    const server = spawn(command, args, { env: Object.fromEntries(env.map(({ name, value }) => [name, value])) });
    const call = (id, method, params) => new Promise((resolve) => {
      server.stdout.once('data', resolve);
      server.stdin.write(JSON.stringify({ jsonrpc: '2.0', id, method, params }) + '\\n');
    });
    await call(1, 'initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'a', version: '1' } });
    say(String(await call(2, 'tools/call', { name: 'set_output', arguments: { value: 7 } })));`);
  const p = oneTurn({ ...agent, env: { ...agent.env, STDIO_ONLY: '1' } }, { expect: { checks: ['self.json == 7'] } });

  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded', error: null });
});
