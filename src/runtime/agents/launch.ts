import { PROFILES } from '../../core/agents/profiles.ts';
import {
  type AcpConfig,
  BRIEF_VARIABLE,
  type ModelConfig,
  type Server,
  type TurnConfig,
} from '../../core/agents/turn-config.ts';
import { mapValues } from '../../core/json/json.ts';
import type { AcpAgent, LaunchedAgent, ModelAgent } from '../../core/settings/agent-settings.ts';
import type { McpServer } from '../../core/settings/mcp-servers.ts';
import type { Allowance } from '../../core/turns/trace.ts';
import { statOf } from '../../host/files/files.ts';
import { packagePath } from '../../host/package.ts';
import { commandArgv, commandLine } from '../../host/process/command-line.ts';
import type { Project } from '../../host/project/project.ts';
import { type Environment, Secrets } from '../../host/project/secrets.ts';
import type { Runtime } from '../runtime.ts';
import { ownFiles, settingsFolders, workSettings } from './acp-files.ts';
import type { SharedLogin } from './shared-login.ts';

export interface LaunchOptions {
  cwd: string;
  /** Beside the agent's own. */
  mcpServers?: Record<string, McpServer> | undefined;
  budget?: Allowance | undefined;
  /** Given if the turn has a sandbox. */
  login?: SharedLogin | undefined;
}

/** The agent's part of a job. Every kind reads its prompt on stdin, replies on stdout, and may write a trace. */
export interface AgentLaunch {
  agent: string;
  script: string;
  args: string[];
  env: Record<string, string>;
  secrets: Record<string, string>;
  /** The folder with the copies of its login. */
  writable: string[];
  /** Its user's settings for it. */
  readOnly?: string[];
  programs: string[];
  /** Settings in the work folder that it would load if it saw them. */
  hidden: string[];
  blanked?: string[];
  /** It winds up its turn when it is asked to. */
  stopsWhenAsked?: true;
}

type Host = Pick<Runtime, 'project' | 'environment'>;

export function agentLaunch({ project, environment }: Host, agent: LaunchedAgent, turn: LaunchOptions): AgentLaunch {
  const secrets = new Secrets(project, environment);
  const servers = Object.entries({ ...agent.mcpServers, ...turn.mcpServers });
  const shared: TurnConfig = {
    servers: servers.map(([name, server]) => resolveServer(project, secrets, name, server)),
    allowance: turn.budget ?? {},
  };
  const launch = (line: Pick<AgentLaunch, 'script' | 'args'>, config: TurnConfig): AgentLaunch => ({
    ...line,
    agent: agent.name,
    env: { ...agent.env, ...proxySettings({ ...environment, ...agent.env }), [BRIEF_VARIABLE]: JSON.stringify(config) },
    secrets: agent.secrets,
    programs: shared.servers.flatMap((server) => ('command' in server ? [server.command, ...server.args] : [])),
    writable: [],
    hidden: [],
  });
  switch (agent.kind) {
    case 'command':
      return launch(commandLine(project, agent.command), shared);
    case 'model':
      return { ...launch(program('model'), modelConfig(agent, secrets, shared)), stopsWhenAsked: true };
    case 'acp': {
      const config = acpConfig(agent, project, { ...environment, ...agent.env }, turn, shared);
      const plain = launch(program('acp'), config);
      if (!config.profile) return { ...plain, programs: [...plain.programs, ...config.command], stopsWhenAsked: true };
      const { name, files, hidden } = config.profile;
      const { env, home } = PROFILES[name];
      return {
        ...plain,
        stopsWhenAsked: true,
        env: { ...env, ...pick(environment, [home.variable, 'XDG_CONFIG_HOME']), ...plain.env },
        writable: turn.login?.writable ?? [],
        readOnly: [...Object.values(files.settings), ...settingsFolders(name, { ...environment, ...agent.env })],
        hidden: hidden.filter((path) => !statOf(path)?.isFile()),
        blanked: hidden.filter((path) => statOf(path)?.isFile()),
      };
    }
  }
}

function program(name: string): Pick<AgentLaunch, 'script' | 'args'> {
  return { script: 'exec "$@"', args: [process.execPath, packagePath('dist', 'programs', `${name}.cjs`)] };
}

function acpConfig(
  { acp, model }: AcpAgent,
  project: Project,
  env: Environment,
  turn: LaunchOptions,
  shared: TurnConfig,
): AcpConfig {
  if (typeof acp !== 'string') return { ...shared, model, profile: undefined, command: commandArgv(project, acp) };
  const profile = PROFILES[acp];
  const files = ownFiles(profile, env);
  return {
    ...shared,
    model,
    command: profile.command,
    profile: { name: acp, files: turn.login?.share(files) ?? files, hidden: workSettings(profile, turn.cwd, env) },
  };
}

function pick(environment: Environment, names: string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (environment[name] ? [[name, environment[name]]] : [])));
}

/** A proxy could not reach the turn's tools, and must not be handed its token. Node uses one only if it is told to. */
function proxySettings(environment: Environment): Record<string, string> {
  if (!Object.keys(environment).some((name) => /^(https?|all)_proxy$/i.test(name))) return {};
  const direct = [environment.no_proxy ?? environment.NO_PROXY, '127.0.0.1', 'localhost'].filter(Boolean).join(',');
  return { NO_PROXY: direct, no_proxy: direct, NODE_USE_ENV_PROXY: '1' };
}

function modelConfig(agent: ModelAgent, secrets: Secrets, shared: TurnConfig): ModelConfig {
  const { api, model, baseUrl, needsKey, price } = agent;
  const key = agent.keys.map((name) => secrets.get(name)).find(Boolean);
  const keyVariables = agent.keys.length > 0 ? agent.keys : ['OPENAI_API_KEY'];
  return { ...shared, api, model, baseUrl, needsKey, price, key, keyVariables };
}

function resolveServer(project: Project, secrets: Secrets, name: string, server: McpServer): Server {
  if (server.kind === 'stdio') {
    const [command = '', ...args] = commandArgv(project, server.command);
    return { name, command, args, env: { ...server.env, ...secrets.variables(server.secrets) } };
  }
  const reveal = (secret: string): string => secrets.variables({ value: secret }).value ?? '';
  const headers = mapValues(server.headers, (value) => (typeof value === 'string' ? value : reveal(value.secret)));
  if (server.bearer) headers.Authorization = `Bearer ${reveal(server.bearer)}`;
  return { name, url: server.url, headers };
}
