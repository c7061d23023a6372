#!/usr/bin/env node
// A stand-in that speaks just enough ACP. $ON_PROMPT is the body of an async function that takes its turn.
import { execSync } from 'node:child_process';
import { createInterface } from 'node:readline';

const write = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const update = (sessionUpdate, rest) =>
  write({ method: 'session/update', params: { sessionId: 'one', update: { sessionUpdate, ...rest } } });
const heard = {};
let onCancel;
let onAnswer;

const means = {
  heard,
  update,
  say: (text) => update('agent_message_chunk', { content: { type: 'text', text } }),
  sh: (command) => execSync(command, { encoding: 'utf8' }),
  cancelled: new Promise((resolve) => (onCancel = resolve)),
  ask(method, params) {
    write({ id: 'ask', method, params: { sessionId: 'one', ...params } });
    return new Promise((resolve) => (onAnswer = resolve));
  },
};
const turn = new (async () => {}).constructor(...Object.keys(means), process.env.ON_PROMPT);
const options = ['small', 'large'].map((value) => ({ value, name: value }));
const configOptions = [{ id: 'm', name: 'Model', category: 'model', type: 'select', currentValue: 'small', options }];

const METHODS = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { mcpCapabilities: { http: !process.env.STDIO_ONLY } } }),
  'session/new': () => ({ sessionId: 'one', configOptions }),
  'session/set_config_option': () => ({ configOptions }),
  'session/prompt': async () => ({ stopReason: 'end_turn', ...(await turn(...Object.values(means))) }),
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params, ...answer } = JSON.parse(line);
  heard[method] = params;
  if (method === 'session/cancel') return onCancel();
  if (!method) return onAnswer(answer);
  try {
    write({ id, result: await METHODS[method]() });
  } catch (error) {
    write({ id, error: { code: -32603, message: error.message, ...error } });
  }
});
