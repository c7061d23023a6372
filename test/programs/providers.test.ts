import { expect, test } from 'vitest';
import { isTooLongMessage } from '../../src/programs/turn/causes.ts';
import { type Answer, provider } from './scripted-provider.ts';
import { oneTurn, recordOf, traceOf } from './support.ts';

const chat = (delta: object, usage: object = {}, finish_reason = 'stop') => [
  { choices: [{ delta }] },
  { choices: [{ delta: {}, finish_reason }], usage },
];
const shell = (command: string) => ({
  tool_calls: [{ index: 0, id: 'c', function: { name: 'run_command', arguments: JSON.stringify({ command }) } }],
});
const claude = (words: string, usage: object = {}) => [
  { type: 'message_start', message: { usage: { input_tokens: 1000, ...usage } } },
  { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
  { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: words } },
  { type: 'content_block_stop', index: 0 },
  { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 100 } },
  { type: 'message_stop' },
];
const gemini = (words: string, finishReason?: string) => ({
  candidates: [{ content: { parts: [{ text: words }] }, finishReason }],
});

async function turn(api: string, url: string, agent = {}, step = {}) {
  const run = await oneTurn({ api, model: 'one', base_url: `${url}/v1`, ...agent }, step).json(
    'run',
    'main',
    '--no-wait',
  );
  const [{ cause }] = run.steps[0].history;
  return { ...run, cause, reply: recordOf(run.steps[0], 'stdout.log'), trace: traceOf(run.steps[0]) };
}

const OVERLOADED = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };
const DONE = { anthropic: claude('Done.'), chat: chat({ content: 'Done.' }), google: [gemini('Done.', 'STOP')] };
const [CALL, END] = chat({ content: 'Half', ...shell('exit 3') }, {}, 'tool_calls');

test.for([
  ['an overload', 'anthropic', [...claude('Half').slice(0, 3), OVERLOADED]],
  ['an overload', 'google', [gemini('Half'), { error: { code: 503, status: 'UNAVAILABLE', message: 'Busy' } }]],
  ['a malformed call', 'google', [gemini('Half', 'MALFORMED_FUNCTION_CALL')]],
  ['an error', 'chat', [CALL, { error: { code: 502, message: 'Upstream failed' } }, END]],
  ['a cut connection', 'chat', { cutAfter: [CALL] }],
] as const)(
  'after %s in mid-stream, %s is called again, and the broken reply has no effect',
  async ([, api, broken]) => {
    const { url, requests } = await provider((_, call) => (call === 0 ? (broken as Answer) : DONE[api]));

    const run = await turn(api, url);

    expect(run).toMatchObject({ error: null, reply: 'Done.\n' });
    expect(requests).toEqual([requests[0], requests[0]]);
    expect(run.trace.map(({ type }) => type)).not.toContain('tool_result');
  },
);

test.for([
  ['chat', { message: 'Not now', code: 'insufficient_quota' }],
  ['anthropic', { type: 'rate_limit_error', message: 'No', details: { error_code: 'enforced_spend_limit_reached' } }],
] as const)('a 429 from %s whose code tells of money is not tried again, and fails', async ([api, error]) => {
  const { url, requests } = await provider(() => ({ status: 429, error }));

  expect(await turn(api, url)).toMatchObject({ status: 'failed', cause: 'no_credit' });
  expect(requests).toHaveLength(1);
});

test("a server in Anthropic's format is asked for long replies and a cache, and then for only what it takes", async () => {
  const refuse = (message: string) => ({ status: 400, error: { type: 'invalid_request_error', message } });
  const { url, requests } = await provider((request) => {
    if (request.max_tokens > 8192) return refuse('The valid range of max_tokens is [1, 8192]');
    return JSON.stringify(request).includes('cache_control') ? refuse('cache_control: not permitted') : DONE.anthropic;
  });

  expect((await turn('anthropic', url)).error).toBe(null);
  expect(requests.map(({ max_tokens }) => max_tokens)).toEqual([32_768, 16_384, 8192, 8192]);
  const marked = [{ cache_control: { type: 'ephemeral' } }];
  expect(requests[0]).toMatchObject({ system: marked, messages: [{ content: marked }] });
});

const CACHED = claude('Done.', { cache_read_input_tokens: 10_000, cache_creation_input_tokens: 2000 });
const CACHED_CHAT = chat(
  { content: '<think>Hm.</think>Done.' },
  { prompt_tokens: 11_000, completion_tokens: 100, prompt_tokens_details: { cached_tokens: 10_000 } },
);

test.for([
  ['anthropic', 'claude-x', {}, CACHED, 0.0055],
  ['anthropic', 'claude-x', { cache_read: 0, cache_write: 2 }, CACHED, 0.006],
  ['chat', 'gpt-4.1-mini', {}, CACHED_CHAT, 0.0045],
] as const)('cached tokens of %s %s are priced, given %j', async ([api, model, price, reply, cost]) => {
  const { url } = await provider(() => reply);

  const run = await turn(api, url, { model, price: { input: 1, output: 10, ...price } });

  expect(run).toMatchObject({ reply: 'Done.\n', usage: { cost_usd: cost } });
});

test.for([
  'prompt is too long: 213462 tokens > 200000 maximum',
  'input length and `max_tokens` exceed context limit: 198000 + 8192 > 200000',
  'Your input exceeds the context window of this model',
  "This model's maximum context length is 131072 tokens",
  'The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)',
  'the request exceeds the available context size, try increasing it',
  'Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 50000',
])('%j means that the conversation is too long', (words) => {
  expect(isTooLongMessage(words)).toBe(true);
});

const TOO_LONG = { status: 400, error: { message: 'No room', code: 'context_length_exceeded' } };
const page = (number: number) => shell(`echo fact-$((${number} + 100)); yes filler words | head -600`);
const factsIn = (request) => [...new Set(JSON.stringify(request.messages).match(/fact-\d+/g))].join(' ');
const FACTS = 'fact-100 fact-101 fact-102 fact-103 fact-104 fact-105 fact-106 fact-107 fact-108 fact-109\n';

/** Reads ten pages, and can report their facts only if each summary carried them. */
function reader(usageOf = (_request) => ({})) {
  let pages = 0;
  return (request) =>
    chat(request.tools && pages < 10 ? page(pages++) : { content: factsIn(request) }, usageOf(request));
}

test('a task that outgrows the context is summarised, and goes on with its prompt whole', async () => {
  const read = reader();
  const { url, requests } = await provider((request) =>
    JSON.stringify(request).length > 40_000 ? TOO_LONG : read(request),
  );

  const run = await turn('chat', url);

  expect(run).toMatchObject({ error: null, reply: FACTS });
  expect(run.trace.filter(({ type }) => type === 'compaction').length).toBeGreaterThan(1);
  expect(requests.at(-1).messages[1].content.startsWith(requests[0].messages[1].content)).toBe(true);
});

test('a prompt that is too long by itself fails at once', async () => {
  const { url, requests } = await provider(() => TOO_LONG);

  expect((await turn('chat', url)).cause).toBe('refused');
  expect(requests).toHaveLength(1);
});

/** Counts as Ollama does: after dropping the oldest messages, and then the start of the last, until the rest fits. */
function ollama(context: number, isListed: boolean) {
  const tokens = (value) => Math.ceil(JSON.stringify(value).length / 4);
  const read = reader(({ messages: [system, ...rest], tools = [] }) => {
    while (rest.length > 1 && tokens([system, tools, rest]) > context) rest.shift();
    return { prompt_tokens: Math.min(context, tokens([system, tools, rest])), completion_tokens: 10 };
  });
  return provider(
    (request) => read(request).map((chunk) => ({ ...chunk, system_fingerprint: 'fp_ollama' })),
    isListed ? [{ name: 'one:latest', context_length: context }] : [],
  );
}

test.for([
  ['its prompt', 'Read this. '.repeat(2000), true],
  ['its prompt, on a server that gives no size,', 'Read this. '.repeat(2000), false],
  ['its later conversation', 'Read.', true],
  ['its later conversation, on a server that gives no size,', 'Read.', false],
] as const)("a turn fails with what to set when %s passes Ollama's default context", async ([, prompt, isListed]) => {
  const run = await turn('chat', (await ollama(4096, isListed)).url, {}, { prompt });

  expect(run).toMatchObject({ cause: 'set_up', error: expect.stringContaining('OLLAMA_CONTEXT_LENGTH') });
});

test('in a larger context, the conversation is summarised before Ollama drops any of it', async () => {
  const run = await turn('chat', (await ollama(16_384, true)).url);

  expect(run).toMatchObject({ error: null, reply: FACTS });
  expect(run.trace.map(({ type }) => type)).toContain('compaction');
});
