import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { type ClientContext, type McpServer, PROTOCOL_VERSION } from '@agentclientprotocol/sdk/unstable';
import { type AcpConfig, RELAY_VARIABLE, type Server } from '../../core/agents/turn-config.ts';
import { suggest } from '../../core/text/words.ts';
import { withProxy } from '../network/proxy.ts';
import { Failure } from '../turn/failure.ts';
import type { Turn } from '../turn/take-turn.ts';
import type { SetUp } from './set-up.ts';

const START_MS = 120_000;

/** Opens a session that is ready for the prompt, and gives its id. */
export function openSession(agent: ClientContext, turn: Turn<AcpConfig>, settings: SetUp): Promise<string> {
  const tooLate = delay(START_MS).then(() => {
    throw new Failure('garbled', `it had not opened a session after ${START_MS / 1000} s`);
  });
  return Promise.race([open(agent, turn, settings), tooLate]);
}

async function open(agent: ClientContext, turn: Turn<AcpConfig>, settings: SetUp): Promise<string> {
  const { model, command } = turn.config;
  const { protocolVersion, agentInfo, agentCapabilities } = await agent.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    // The client offers no file or terminal access: the agent reads files and runs commands itself, inside the sandbox.
    clientCapabilities: { _meta: settings.capabilities },
  });
  if (protocolVersion !== PROTOCOL_VERSION)
    throw new Failure('garbled', `it speaks ACP ${protocolVersion}, not ${PROTOCOL_VERSION}`);
  const name = agentInfo ? `${agentInfo.name} ${agentInfo.version}` : command.join(' ');
  turn.trace.event({ type: 'start', agent: name, model });

  const servers = agentCapabilities?.mcpCapabilities?.http ? turn.servers : turn.servers.map(onStdio);
  const { sessionId, modes, configOptions } = await agent.request('session/new', {
    cwd: process.cwd(),
    mcpServers: servers.map(describe),
    _meta: settings.session,
  });
  const { mode, hasModel } = settings;
  if (mode && modes?.currentModeId !== mode) await agent.request('session/set_mode', { sessionId, modeId: mode });
  if (!model || hasModel) return sessionId;

  const choice = configOptions?.find(({ category }) => category === 'model');
  if (choice?.type !== 'select') throw new Failure('set_up', 'it offers no choice of model. Leave "model" out');
  const offered = choice.options.flatMap((option) => ('options' in option ? option.options : option));
  const names = offered.map(({ value }) => value);
  if (!names.includes(model)) throw new Failure('set_up', `it has no model "${model}". ${suggest(model, names)}`);
  await agent.request('session/set_config_option', { sessionId, configId: choice.id, value: model });
  return sessionId;
}

/** Wraps an HTTP server in the stdio relay. ACP requires every agent to support stdio servers, but HTTP is optional. */
function onStdio(server: Server): Server {
  if (!('url' in server)) return server;
  const args = [fileURLToPath(new URL('relay.cjs', import.meta.url))];
  const env = { [RELAY_VARIABLE]: JSON.stringify(server) };
  return withProxy({ name: server.name, command: process.execPath, args, env });
}

function describe(server: Server): McpServer {
  const pairs = (values: Record<string, string>): { name: string; value: string }[] =>
    Object.entries(values).map(([name, value]) => ({ name, value }));
  return 'url' in server
    ? { ...server, type: 'http', headers: pairs(server.headers) }
    : { ...server, env: pairs(server.env) };
}
