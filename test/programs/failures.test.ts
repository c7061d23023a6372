import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { ownPath } from '../support/real-agent.ts';
import { listen, type Reply, scriptedModel } from '../support/scripted-model.ts';
import { oneTurn, scriptedAgent } from './support.ts';

const throwing = (error: object) => scriptedAgent(`throw ${JSON.stringify(error)}`);
const modelAt = (base_url: string) => ({ model: 'anthropic/one', base_url });
const answering = async (reply: Reply) => modelAt((await scriptedModel([reply])).url);

async function serving(type: string, body: string) {
  return listen(createServer((_, response) => response.setHeader('content-type', type).end(body)));
}

const CHUNK = `data: ${JSON.stringify({ choices: [{ delta: { content: 'Half a sen' } }] })}\n\n`;

const CASES: [string, () => object | Promise<object>, string, RegExp][] = [
  ['a profile that is not installed', () => ({ acp: 'gemini' }), 'missing_agent', /npm install -g @google\/gemini-cli/],
  ['an ACP command that is not there', () => ({ acp: ['no-agent'] }), 'missing_agent', /no-agent was not found/],
  ['a command that is not there', () => ({ command: 'no-agent' }), 'missing_agent', /correct its command/],
  ['an expired login', () => throwing({ code: -32000, message: 'Authentication required' }), 'login', /Sign in/],
  ['a key that is not set', () => ({ model: 'google/one' }), 'bad_key', /GEMINI_API_KEY is not set.*\.env/],
  ['a key that is refused', () => answering({ status: 401, message: 'No' }), 'bad_key', /401.*ANTHROPIC_API_KEY/],
  ['a key refused with 400', () => answering({ status: 400, message: 'API key not valid' }), 'bad_key', /\.env/],
  ['an unknown model', () => answering({ status: 404, message: 'No such model' }), 'endpoint', /"model" are right/],
  [
    'a server that hangs up',
    async () => modelAt(await listen(createServer((request) => request.destroy()))),
    'endpoint',
    /127\.0\.0\.1:\d+\/v1\/messages.*server is up/,
  ],
  ["an agent's dead endpoint", () => throwing({ message: 'Error: fetch failed' }), 'endpoint', /Check the network/],
  ['a web page for a reply', async () => modelAt(await serving('text/html', '<h1>Hi</h1>')), 'garbled', /"base_url"/],
  [
    'events that are not JSON',
    async () => modelAt(await serving('text/event-stream', 'data: {"\n\n')),
    'garbled',
    /"api"/,
  ],
  [
    'a reply that breaks off',
    async () => ({ model: 'one', base_url: await serving('text/event-stream', CHUNK) }),
    'garbled',
    /cannot be read/,
  ],
  ['a program that prints its usage', () => ({ acp: ['sh', '-c', 'echo Usage: x'] }), 'garbled', /Usage: x.*ACP mode/],
  ['a program that prompts and waits', () => ({ acp: ['sh', '-c', 'echo Ready; sleep 600'] }), 'garbled', /Ready/],
  [
    'an agent that answers its prompt with noise, and waits',
    () => scriptedAgent(`console.log('<<<'); await cancelled`),
    'garbled',
    /not ACP: <<</,
  ],
  [
    'a JSON reply that is cut short',
    async () => modelAt(await serving('application/json', '{"ty')),
    'garbled',
    /"api"/,
  ],
  ['a turn that just stops', () => scriptedAgent(''), 'garbled', /no word and no action/],
  ['a refusal', () => scriptedAgent(`say('No.'); return { stopReason: 'refusal' }`), 'refused', /Reword/],
  ['a model that it lacks', () => ({ ...scriptedAgent(''), model: 'larg' }), 'set_up', /Did you mean "large"\?$/],
  ['a crash', () => scriptedAgent(`console.error('Out of cheese'); process.exit(3)`), 'crashed', /code 3.*of cheese/],
  [
    'an MCP server that does not start',
    async () => ({ ...(await answering('Done.')), mcp_servers: { tracker: { command: 'no-server' } } }),
    'set_up',
    /"tracker" did not connect/,
  ],
];

test.for(CASES)('%s fails the step with its own cause and the way out', async ([, agent, cause, words]) => {
  const settings = await agent();
  const p = oneTurn(settings);
  // A profile's program is looked for on the PATH, where it must not find one that this machine happens to have.
  if (typeof settings.acp === 'string') p.env.PATH = ownPath(p);

  const run = await p.json('run', 'main');

  expect(run.error).toMatch(words);
  expect(run.steps[0].history).toMatchObject([{ status: 'failed', cause }]);
});

test.for([
  ['a model', () => answering({ status: 429, message: 'Slow down', retryAfter: 5400 })],
  ['an ACP agent', () => throwing({ code: 429, message: 'Your quota will reset after 1h30m.' })],
] as const)('%s that meets a usage limit says when it resets', async ([, agent]) => {
  const p = oneTurn(await agent()).setClock('2030-01-07T09:00:00Z');

  const run = await p.json('run', 'main', '--no-wait');

  expect(run.status).toBe('waiting');
  expect(run.steps[0].history).toMatchObject([{ cause: 'usage_limit', error: expect.stringContaining('T10:30:00') }]);
});
