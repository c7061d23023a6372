import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  isInputRequiredResult,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { dialogUser } from '../../app/access/caller.ts';
import { explainHostError } from '../../app/app.ts';
import { ConnectionRunner } from '../../app/worker/connection-runner.ts';
import { CountersignError, messageOf } from '../../core/errors.ts';
import { suggest, truncate } from '../../core/text/words.ts';
import { MCP_CHANNEL } from '../../core/turns/attached-turn.ts';
import { packageVersion } from '../../host/package.ts';
import { stackOf } from '../../host/stack-trace.ts';
import { tick } from '../../runtime/engine/due.ts';
import { listTools, parseArguments } from '../../runtime/turns/calls/use-tool.ts';
import { FEATURES } from '../features.ts';
import { CallOrder } from './call-order.ts';
import { ExactArguments } from './exact-arguments.ts';
import instructions from './instructions.md?raw';
import { READ_MANUAL, serveManual } from './manual.ts';
import type { Call, Connection, Host, McpTool } from './tool.ts';
import { CHECKPOINT_TOOLS } from './tools/checkpoints.ts';
import { PROJECT_TOOLS } from './tools/project.ts';
import { RUN_TOOLS } from './tools/runs.ts';
import { recordUnknownTool, TURN_TOOLS } from './tools/turns.ts';

const NAME_CHARACTERS = 100;

/** The SDK validates these fields, but exports no type for them. */
interface Envelope {
  [CLIENT_INFO_META_KEY]?: Implementation;
  [CLIENT_CAPABILITIES_META_KEY]?: ClientCapabilities;
}

/** Serves one client on stdio until it hangs up. Steps that are running then finish, unless the signal aborts. */
export async function serve(host: Host): Promise<void> {
  let opening: Promise<Connection> | undefined;
  const connection = (): Promise<Connection> => {
    opening ??= connect(host).catch((error) => {
      opening = undefined;
      throw error;
    });
    return opening;
  };
  // Connect now, while the process that started this one is still its ancestor. If this fails, each call reports the
  // error.
  await connection().catch(() => {});

  const added = await Promise.all(FEATURES.map((feature) => feature.mcpTools?.() ?? []));
  const tools = [READ_MANUAL, ...PROJECT_TOOLS, ...added.flat(), ...RUN_TOOLS, ...CHECKPOINT_TOOLS, ...TURN_TOOLS];
  const hungUp = Promise.race([once(process.stdin, 'close'), once(process.stdin, 'end'), once(host.signal, 'abort')]);
  const exact = new ExactArguments(process.stdin);
  const served = serveStdio(() => newServer(connection, host, tools, exact), {
    onerror: (error) => host.log('warn', 'mcp.error', error.message),
  });
  if (!host.signal.aborted) await hungUp;
  exact.close();
  await served.close();
  await (await opening?.catch(() => undefined))?.runner.close(host.signal);
}

async function connect(host: Host): Promise<Connection> {
  const { exists, root } = host.project;
  // A client may start its servers in every folder that it opens, and must leave no store in those.
  if (!exists) {
    throw new CountersignError('not_found', `There is no countersign.yaml or workflows/ in ${root} or above it.`, {
      code: 'no_project',
      hint: 'Run "countersign init" there, or have the client start "countersign -C FOLDER mcp".',
    });
  }
  const app = await host.open();
  const user = { ...(await dialogUser(app)), via: randomUUID() };
  const runner = new ConnectionRunner(app, host.log);
  return { host, app, runner, user, turns: new Map(), shown: new Map(), asking: new Map() };
}

function newServer(connection: () => Promise<Connection>, host: Host, tools: McpTool[], exact: ExactArguments): Server {
  const server = new Server(
    { name: 'countersign', version: packageVersion() },
    { capabilities: { tools: {}, resources: {} }, instructions },
  );
  const descriptions = withoutStrictness(listTools(tools)).map((listed, index) =>
    tools[index]?.readOnly ? { ...listed, annotations: { readOnlyHint: true } } : listed,
  );
  const order = new CallOrder();
  serveManual(server);
  server.setRequestHandler('tools/list', () => ({ tools: descriptions }));
  server.setRequestHandler('tools/call', async ({ params }, context) => {
    const given = exact.take(context.mcpReq.id) ?? params.arguments ?? {};
    const letNextStart = await order.enter();
    try {
      if (params.name === READ_MANUAL.name) return asText(await READ_MANUAL.call(parseArguments(READ_MANUAL, given)));
      const call = callIn(await connection(), server, context, letNextStart);
      const tool = tools.find(({ name }) => name === params.name) ?? (await refuseUnknown(call, params.name, tools));
      const args = parseArguments({ ...tool, input: tool.checked ?? tool.input }, given);
      await tick(call.app);
      if (!tool.blocksNextCall) letNextStart();
      const result = await tool.call(args, call);
      return isInputRequiredResult(result) ? result : asText(result);
    } catch (error) {
      return { ...asText({ error: describe(error, host) }), isError: true };
    } finally {
      letNextStart();
    }
  });
  return server;
}

/** Limits on length and on unknown keys cost tokens in every conversation, and the rare call that breaks one is told. */
function withoutStrictness<T>(listing: T): T {
  const isLimit = (key: string, value: unknown): boolean =>
    /^(minLength|maxLength|maxItems|propertyNames)$/.test(key) ||
    (key === 'additionalProperties' && Object.keys(value as object).length === 0);
  return JSON.parse(JSON.stringify(listing, (key, value) => (isLimit(key, value) ? undefined : value)));
}

/** An older client says who it is once, and a newer one with every request. */
function callIn(
  connection: Connection,
  server: Server,
  { mcpReq: request }: ServerContext,
  letNextStart: () => void,
): Call {
  const { via: _, ...user } = connection.user;
  const envelope = request.envelope as Envelope | undefined;
  const client = envelope?.[CLIENT_INFO_META_KEY] ?? server.getClientVersion();
  const { elicitation } = envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities() ?? {};
  const name = truncate(client?.name.replace(/\p{C}/gu, '') || 'an MCP client', NAME_CHARACTERS);
  return {
    ...connection,
    by: user.kind === 'person' ? { kind: 'agent', name, channel: MCP_CHANNEL } : user,
    canElicit: elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined),
    request,
    letNextStart,
  };
}

async function refuseUnknown(call: Call, name: string, tools: McpTool[]): Promise<never> {
  const known = tools.map((tool) => tool.name);
  const typed = truncate(name, NAME_CHARACTERS);
  await recordUnknownTool(call, typed);
  throw new CountersignError('usage', `There is no tool "${typed}".`, {
    code: 'unknown_tool',
    hint: suggest(typed, known),
  });
}

function describe(error: unknown, { log }: Host): object {
  const known = explainHostError(error);
  if (!known) log('error', 'mcp.error', stackOf(error));
  const { code = 'internal', hint, problems = [] } = known ?? {};
  return { code, message: messageOf(known ?? error), hint, ...(problems.length > 0 && { problems }) };
}

function asText(value: object): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(value) }] };
}
