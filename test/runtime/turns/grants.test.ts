import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../../src/core/limits.ts';
import { until } from '../../support/wait.ts';
import { promptsOf, recordsOf, repliesOf, turn, withAgent } from './support.ts';

/** Hands the test its grant, and ends its turn when the test says so. */
const LENDS_ITS_GRANT = `echo "$COUNTERSIGN_TURN_URL $COUNTERSIGN_TURN_TOKEN" > "$SHARED/next"; mv "$SHARED/next" "$SHARED/$NAME"
until [ -e "$SHARED/$NAME.end" ]; do sleep 0.05; done`;

async function lentTurns(...names: string[]) {
  const p = withAgent(LENDS_ITS_GRANT, { steps: names.map((NAME) => turn(NAME, { env: { NAME } })) });
  const running = p.start('run', 'main', '--json');
  const grantOf = async (name: string) => {
    await until(() => p.exists('shared', name));
    const [url, token] = p.read('shared', name).trim().split(' ');
    return { url, token };
  };
  const end = (name: string) => p.write({ [`shared/${name}.end`]: '' });
  return { p, grantOf, end, finished: running.done.then(({ json }) => json) };
}

async function post(url: string, token: string | undefined, body: unknown) {
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) });
  return [response.status, (await response.json()).error?.code];
}

async function connect({ url, token }) {
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  onTestFinished(() => client.close());
  return client;
}

const journalled = (step) =>
  step.history[0].tool_calls.map(({ transport, tool, refused }) => [transport, tool, refused?.code]);

test('a call with no token, a revoked one or a tool of another kind of turn is refused and journalled, on both transports', async () => {
  const { p, grantOf, end, finished } = await lentTurns('first', 'second');
  const first = await grantOf('first');
  const client = await connect(first);
  const failure = { name: 'report_failure', arguments: { reason: 'late' } };
  const stamp = { name: 'set_workflow_contract_version', arguments: { version: '1.0.21' } };
  const overHttp = (token, { name, arguments: given }) => post(`${first.url}/tools/${name}`, token, given);
  const overMcp = (token, params) =>
    post(`${first.url}/mcp`, token, { jsonrpc: '2.0', id: 1, method: 'tools/call', params });

  expect(await overHttp(undefined, failure)).toEqual([401, 'no_token']);
  expect(await overMcp(undefined, failure)).toEqual([401, 'no_token']);
  expect(await overHttp('made-up', failure)).toEqual([401, 'unknown_token']);
  expect(await overHttp(first.token, stamp)).toEqual([403, 'not_granted']);
  expect(await client.callTool(stamp)).toMatchObject({ isError: true });
  end('first');
  await grantOf('second');
  expect(await overHttp(first.token, failure)).toEqual([401, 'turn_ended']);
  expect(await overMcp(first.token, failure)).toEqual([401, 'turn_ended']);
  end('second');

  const run = await finished;
  expect(run.status).toBe('succeeded');
  expect(journalled(run.steps[0])).toEqual([
    ['http', failure.name, 'no_token'],
    ['mcp', failure.name, 'no_token'],
    ['http', failure.name, 'unknown_token'],
    ['http', stamp.name, 'not_granted'],
    ['mcp', stamp.name, 'not_granted'],
    ['http', failure.name, 'turn_ended'],
    ['mcp', failure.name, 'turn_ended'],
  ]);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('the prompt names exactly the tools that MCP lists, and the port serves nothing else', async () => {
  const { grantOf, end, finished } = await lentTurns('only');
  const grant = await grantOf('only');
  const client = await connect(grant);

  const { tools } = await client.listTools();
  const reply = await client.callTool({ name: 'report_concern', arguments: { text: 'over MCP' } });
  const operator = await post(new URL('/api/runs', grant.url).href, grant.token, {});
  end('only');

  const [step] = (await finished).steps;
  const [prompt] = promptsOf(step);
  const named = prompt.match(/\b[a-z]+(_[a-z]+)+\b/g);
  expect([...new Set(named)].sort()).toEqual(tools.map(({ name }) => name).sort());
  expect(tools).toHaveLength(6);
  expect(prompt).toContain('"$COUNTERSIGN_TURN_URL/tools/NAME"');
  expect(prompt).not.toContain(grant.token);
  expect(reply.isError).toBe(false);
  expect(step.concerns).toEqual(['over MCP']);
  expect(operator).toEqual([404, 'not_found']);
});

test('an agent that reports failure fails its step, although it exits with 0 and its checks would pass', async () => {
  const p = withAgent(`echo done > out.md; call report_failure '{"reason": "the site is down"}'`, {
    steps: [turn('work', { expect: { files: ['out.md'] } })],
  });

  const { code, json: run } = await p.cli('run', 'main', '--json');

  expect(code).toBe(1);
  expect(run.steps[0]).toMatchObject({
    status: 'failed',
    exit_code: 0,
    error: expect.stringContaining('site is down'),
  });
});

test('a report of failure counts although its reason is refused, and a corrected one gives the reason', async () => {
  const unescaped = `call report_failure '{"reason": "no file "a.csv""}'`;
  const reports = {
    unescaped,
    misnamed: `call report_failure '{"why": "down"}'`,
    long: `call report_failure '{"reason": "${'x'.repeat(LIMITS.toolTextCharacters + 1)}"}'`,
    corrected: `${unescaped}; call report_failure '{"reason": "no file"}'`,
  };
  const steps = Object.entries(reports).map(([id, DO]) => turn(id, { env: { DO }, on_error: 'continue' }));

  const run = await withAgent('eval "$DO"', { steps }).json('run', 'main');

  expect(run.steps).toMatchObject(
    [/refused.*JSON object/, /refused.*no argument why/, /refused.*keep it to/, /failure: no file$/].map((error) => ({
      status: 'failed',
      exit_code: 0,
      error: expect.stringMatching(error),
    })),
  );
});

test("set_output is the step's json, for its checks and for later steps, with secrets masked", async () => {
  const script = `call set_output '{"value": null}'; call set_output '{"value": "[1]"}'; call set_output '{"value": {"n": 2, "key": "'$KEY'"}}'`;
  const p = withAgent(
    script,
    {
      steps: [
        turn('work', { secrets: ['KEY'], expect: { json: { required: ['n'] } } }),
        { run: 'cat', stdin: '${{ steps.work.json.n }} ${{ steps.work.json.key }}' },
      ],
    },
    { files: { '.env': 'KEY=a-key-of-the-step' } },
  );

  const run = await p.json('run', 'main');

  expect(repliesOf(run.steps[0]).map(({ ok, note }) => note ?? ok)).toEqual([
    true,
    expect.stringContaining('unquoted'),
    true,
  ]);
  expect((await p.json('logs', run.id)).at(-1).stdout).toBe('2 ***');
  expect(JSON.stringify(run)).not.toContain('a-key-of-the-step');
});

test('bad arguments are refused with what to send instead, and change nothing', async () => {
  const calls = [
    ['report_concern', '{}', '"text" is missing'],
    ['report_concern', '{"text": 7}', '"text" must be of type string'],
    ['report_concern', '{"text": " "}', 'it is empty'],
    ['report_concern', '{"why": "x"}', 'there is no argument why'],
    ['report_concern', 'text=x', 'must be a JSON object'],
    ['set_output', '{}', '"value" is missing'],
    ['set_output', `{"value": ${'['.repeat(5000)}${']'.repeat(5000)}}`, 'nested more than'],
    ['record_learning', JSON.stringify({ text: 'x'.repeat(2001) }), 'keep it to 2000'],
    ['yield_checkpoint', '{"message": "Which?", "options": ["a b", "A  B"]}', 'read alike'],
  ];
  const p = withAgent(calls.map(([tool, body]) => `call ${tool} '${body}'`).join('\n'), { steps: [turn('work')] });

  const [step] = (await p.json('run', 'main')).steps;

  expect(step).toMatchObject({ status: 'succeeded', files: [], concerns: [] });
  expect(repliesOf(step)).toEqual(
    calls.map(([, , words]) => ({
      status: 400,
      error: { code: 'bad_arguments', message: expect.stringContaining(words) },
    })),
  );
});

test("a turn's token is masked in its logs and in what it says through its tools", async () => {
  const script = `echo "$COUNTERSIGN_TURN_TOKEN" | tee "$SHARED/token" >&2
call report_concern '{"text": "It is '"$COUNTERSIGN_TURN_TOKEN"'"}'`;
  const p = withAgent(script, { steps: [turn('work')] });

  const run = await p.json('run', 'main');

  expect(recordsOf(run.steps[0], 'stderr.log')).toEqual(['***\n']);
  expect(run.steps[0].concerns).toEqual(['It is ***']);
  expect(JSON.stringify(run)).not.toContain(p.read('shared/token').trim());
});

test('an MCP call as curl sends it is carried out, and set_output replaces no folder', async () => {
  const message = {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'report_concern', arguments: { text: 'plain' } },
  };
  const script = `curl -sS -o /dev/null "$COUNTERSIGN_TURN_URL/mcp" -H "Authorization: Bearer $COUNTERSIGN_TURN_TOKEN" -d '${JSON.stringify(message)}'
mkdir set-output.json; touch set-output.json/kept; call set_output '{"value": 1}'`;

  const [step] = (await withAgent(script, { steps: [turn('work')] }).json('run', 'main')).steps;

  expect(journalled(step)).toEqual([
    ['mcp', 'report_concern', undefined],
    ['http', 'set_output', 'not_written'],
  ]);
  expect(step).toMatchObject({ concerns: ['plain'], files: [{ name: 'set-output.json/kept' }] });
});

test('calls past a limit are refused, and a turn that can no longer report failure does not succeed', async () => {
  const { grantOf, end, finished } = await lentTurns('only');
  const { url, token } = await grantOf('only');
  let made = 0;
  const repeat = async (times: number, tool: string, argumentsOf: (index: number) => object) => {
    const statuses = [];
    for (let index = 0; index < times; index++, made++)
      statuses.push((await post(`${url}/tools/${tool}`, token, argumentsOf(index)))[0]);
    return statuses;
  };
  const upTo = (most: number) => [...Array(most).fill(200), 429];
  const { learningsPerTurn, requestsPerTurn, toolCalls, toolCallBytes } = LIMITS;

  const learnings = await repeat(learningsPerTurn + 1, 'record_learning', (index) => ({ text: `Fact ${index}` }));
  const requests = await repeat(requestsPerTurn + 1, 'create_human_input_request', (index) => ({
    question: `${index}?`,
  }));
  const huge = await repeat(1, 'set_output', () => ({ value: 'x'.repeat(toolCallBytes) }));
  const left = toolCalls - made;
  const rest = await repeat(left + 1, 'report_concern', () => ({ text: 'Again' }));
  const failure = await post(`${url}/tools/report_failure`, token, { reason: 'Too late' });
  end('only');

  expect([learnings, requests, huge, rest]).toEqual([upTo(learningsPerTurn), upTo(requestsPerTurn), [413], upTo(left)]);
  expect(failure).toEqual([429, 'too_many_calls']);
  const [step] = (await finished).steps;
  expect(step).toMatchObject({ status: 'failed', exit_code: 0, error: expect.stringContaining('1,000 tool calls') });
  expect(journalled(step)).toHaveLength(toolCalls + 1);
});

test("an upgrade turn's token opens none of a step's tools, and an attached agent is given no such turn", async () => {
  const tools = ['set_output', 'report_failure', 'report_concern', 'record_learning', 'yield_checkpoint'];
  const rung = {
    from: '1.0.0',
    to: '1.0.1',
    description: 'Add it',
    steps: [{ prompt: 'Add it.' }],
    verify: [{ present: 'replies' }],
  };
  const script = `for tool in ${tools.join(' ')}; do call $tool '{"text": "x"}'; done > replies`;
  const main = { contract: '1.0.0', steps: [{ run: 'true' }] };
  const p = withAgent(script, main, { files: { 'upgrades/1.0.1.yaml': rung } });

  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded', upgrades: [{ result: 'applied' }] });
  expect(p.read('workflows/main/replies').match(/"not_granted".*403$/gm)).toHaveLength(tools.length);

  p.write({ 'workflows/other/workflow.yaml': main, 'countersign.yaml': { agents: { default: { attached: true } } } });
  const blocked = await p.cli('run', 'other', '--json');
  expect(blocked.code).toBe(4);
  expect(blocked.stdout).toContain("an attached agent takes only the turns of a workflow's own steps");
});
