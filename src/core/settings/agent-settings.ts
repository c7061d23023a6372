import * as z from 'zod/mini';
import { suggest } from '../text/words.ts';
import { byVariable, command, environment, optional, positiveInt, required, secrets, text } from '../yaml/fields.ts';
import type { YamlFile } from '../yaml/yaml-file.ts';
import { checkSecret, httpUrl, secretReference } from './address.ts';
import { compileServers, type McpServer, mcpServers, serverSecrets } from './mcp-servers.ts';
import { compileNetwork, type NetworkSetting, network } from './network.ts';

export const PROFILE_NAMES = ['claude', 'codex', 'gemini', 'opencode'] as const;
export type ProfileName = (typeof PROFILE_NAMES)[number];

const APIS = ['anthropic', 'responses', 'chat', 'google'] as const;
/** A wire format. `responses` and `chat` are OpenAI's two, and other servers copy `chat`. */
export type Api = (typeof APIS)[number];

const PROVIDERS = new Map<string, { api: Api; keys: string[] }>([
  ['anthropic', { api: 'anthropic', keys: ['ANTHROPIC_API_KEY'] }],
  ['openai', { api: 'responses', keys: ['OPENAI_API_KEY'] }],
  ['google', { api: 'google', keys: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'] }],
]);

const UNUSED_WHEN_ATTACHED = ['secrets', 'mcp_servers', 'network', 'concurrency'] as const;

const dollars = z.number().check(z.gte(0));

export const AGENT_SCHEMA = z.strictObject({
  acp: optional(
    z.union([z.enum(PROFILE_NAMES), z.array(text).check(z.minLength(1))]),
    'claude, codex, gemini, opencode, or as a list the command of any agent that speaks ACP.',
  ),
  model: optional(
    text,
    'anthropic/NAME, openai/NAME or google/NAME. With "acp" or "base_url", the name that the agent or server uses.',
  ),
  command: optional(
    command,
    'A command that reads the prompt on stdin and replies on stdout. A path is from the project.',
  ),
  attached: optional(z.literal(true), 'Your own agent takes the turn, over MCP.'),
  base_url: optional(httpUrl, "The address of the model's server, such as http://localhost:11434/v1."),
  api: optional(z.enum(APIS), 'The API that "base_url" serves. With this, "model" is sent unchanged.'),
  api_key: optional(secretReference, "The model's key, as { secret: NAME }."),
  price: optional(
    z.strictObject({
      input: required(dollars, 'For input tokens.'),
      output: required(dollars, 'For output tokens.'),
      cache_read: optional(dollars, 'For tokens read from the cache.'),
      cache_write: optional(dollars, 'For tokens written to the cache.'),
    }),
    "US dollars for a million of the model's tokens: { input, output, cache_read, cache_write }.",
  ),
  env: optional(environment, "Environment variables for the agent's turns."),
  secrets: optional(secrets, "Secrets for the agent's turns."),
  mcp_servers: optional(mcpServers, 'MCP servers for its turns, by name: { command } or { url }.'),
  network: optional(network, 'A list of the hosts that it may reach besides its provider, or open or none.'),
  concurrency: optional(positiveInt, 'How many turns it takes at once, across all runs.'),
});

type Spec = z.output<typeof AGENT_SCHEMA>;

interface AnyAgent {
  name: string;
  env: Record<string, string>;
  secrets: Record<string, string>;
  mcpServers: Record<string, McpServer>;
  network: NetworkSetting | undefined;
  concurrency: number | undefined;
}

export interface AcpAgent extends AnyAgent {
  kind: 'acp';
  acp: ProfileName | string[];
  model: string | undefined;
}

export interface ModelAgent extends AnyAgent {
  kind: 'model';
  api: Api;
  /** The model's name as its server knows it, without a provider prefix. */
  model: string;
  baseUrl: string | undefined;
  /** The names of the secrets that may contain the API key. The first one that is set is used. */
  keys: string[];
  needsKey: boolean;
  price: Spec['price'];
}

export interface CommandAgent extends AnyAgent {
  kind: 'command';
  command: string | string[];
}

export interface AttachedAgent extends AnyAgent {
  kind: 'attached';
}

/** An agent whose process the engine starts. */
export type LaunchedAgent = AcpAgent | ModelAgent | CommandAgent;
export type Agent = LaunchedAgent | AttachedAgent;

/** Returns undefined, and reports the problem in the file, if the keys do not describe a valid agent. */
export function compileAgent(file: YamlFile, name: string, spec: Spec): Agent | undefined {
  const at = ['agents', name];
  const fault = faultIn(spec);
  if (fault) {
    const { key, ...complaint } = fault;
    file.report({ at: key ? [...at, key] : at, rule: 'agent-kind', ...complaint });
    return undefined;
  }
  const common: AnyAgent = {
    name,
    env: spec.env ?? {},
    secrets: byVariable(spec.secrets),
    mcpServers: compileServers(file, at, spec.mcp_servers),
    network: compileNetwork(file, at, spec),
    concurrency: spec.concurrency,
  };
  if (spec.acp) return { ...common, kind: 'acp', acp: spec.acp, model: spec.model };
  if (spec.command) return { ...common, kind: 'command', command: spec.command };
  if (spec.model) return modelAgent(common, spec.model, checkSecret(file, [...at, 'api_key'], spec.api_key), spec);
  for (const key of UNUSED_WHEN_ATTACHED.filter((unused) => spec[unused])) {
    const problem = `An attached agent is your own program, so "${key}" does not apply to it.`;
    file.report({
      at: [...at, key],
      onKey: true,
      severity: 'warning',
      rule: 'agent-kind',
      problem,
      fix: 'Leave it out.',
    });
  }
  return { ...common, kind: 'attached' };
}

/** The name of every secret that an agent's turns may be given. */
export function secretsOf(agent: Agent): string[] {
  return [
    ...Object.values(agent.secrets),
    ...serverSecrets(agent.mcpServers),
    ...(agent.kind === 'model' ? agent.keys : []),
  ];
}

function modelAgent(
  common: AnyAgent,
  model: string,
  key: string | undefined,
  { base_url, api, price }: Spec,
): ModelAgent {
  const provider = api ? undefined : providerOf(model);
  return {
    ...common,
    kind: 'model',
    api: api ?? (!provider || (base_url && provider.api === 'responses') ? 'chat' : provider.api),
    model: provider ? model.slice(model.indexOf('/') + 1) : model,
    baseUrl: base_url,
    keys: key ? [key] : (provider?.keys ?? []),
    needsKey: key !== undefined || base_url === undefined,
    price,
  };
}

function providerOf(model: string): { api: Api; keys: string[] } | undefined {
  return PROVIDERS.get(/^(\w+)\/./.exec(model)?.[1] ?? '');
}

function faultIn(spec: Spec): { key?: string; problem: string; fix: string } | undefined {
  const kinds = (['acp', 'command', 'attached', 'model'] as const).filter((key) => spec[key]);
  const [kind, second] = spec.acp ? kinds.filter((key) => key !== 'model') : kinds;
  if (!kind) return { problem: 'This agent has no kind.', fix: 'Give it "acp", "model", "command" or "attached".' };
  if (second) return { key: second, problem: `An agent cannot have "${kind}" and "${second}".`, fix: 'Keep one.' };

  const stray = (['base_url', 'api', 'api_key', 'price'] as const).find((key) => spec[key]);
  if (kind !== 'model')
    return (
      stray && {
        key: stray,
        problem: `"${stray}" is for a "model" agent, and this one has "${kind}".`,
        fix: 'Leave it out, and set the agent up through "env" and "secrets".',
      }
    );
  if (spec.base_url) return undefined;
  if (spec.api) return { key: 'api', problem: '"api" says what "base_url" speaks.', fix: 'Add "base_url".' };
  if (providerOf(spec.model ?? '')) return undefined;
  const prefixes = [...PROVIDERS.keys()].map((provider) => `${provider}/NAME`);
  return {
    key: 'model',
    problem: `"${spec.model}" names no provider and model.`,
    fix: `${suggest(`${spec.model?.split('/')[0]}/NAME`, prefixes)} For any other server, add "base_url".`,
  };
}
