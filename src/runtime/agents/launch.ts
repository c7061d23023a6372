import { type AcpBrief, BRIEF_VARIABLE, type Brief, type ModelBrief, type Server } from '../../core/agents/brief.ts';
import { PROFILES } from '../../core/agents/profiles.ts';
import type { AcpAgent, LaunchedAgent, ModelAgent } from '../../core/definition/agent-settings.ts';
import type { McpServer } from '../../core/definition/mcp-servers.ts';
import type { Allowance } from '../../core/journal/trace.ts';
import { mapValues } from '../../core/json.ts';
import { packagePath } from '../../host/package.ts';
import type { Project } from '../../host/project/project.ts';
import { Secrets } from '../../host/project/secrets.ts';
import type { Runtime } from '../runtime.ts';
import { commandArgv, commandLine } from './command-line.ts';

export interface TurnNeeds {
  cwd: string;
  /** Beside the agent's own. */
  mcpServers?: Record<string, McpServer> | undefined;
  budget?: Allowance | undefined;
}

/** The agent's part of a job. Every kind reads its prompt on stdin, replies on stdout, and may write a trace. */
export interface AgentLaunch {
  agent: string;
  script: string;
  args: string[];
  env: Record<string, string>;
  secrets: Record<string, string>;
  /** Its login files. */
  writable: string[];
  /** Settings in the work folder that it would load if it saw them. */
  hidden: string[];
  traced: true;
}

type Host = Pick<Runtime, 'project' | 'environment'>;

export function agentLaunch({ project, environment }: Host, agent: LaunchedAgent, turn: TurnNeeds): AgentLaunch {
  const secrets = new Secrets(project, environment);
  const servers = Object.entries({ ...agent.mcpServers, ...turn.mcpServers });
  const shared: Brief = {
    servers: servers.map(([name, server]) => resolveServer(project, secrets, name, server)),
    allowance: turn.budget ?? {},
  };
  const launch = (line: Pick<AgentLaunch, 'script' | 'args'>, brief: Brief): AgentLaunch => ({
    ...line,
    agent: agent.name,
    env: { ...agent.env, [BRIEF_VARIABLE]: JSON.stringify(brief) },
    secrets: agent.secrets,
    writable: [],
    hidden: [],
    traced: true,
  });
  switch (agent.kind) {
    case 'command':
      return launch(commandLine(project, agent.command), shared);
    case 'model':
      return launch(program('model'), modelBrief(agent, secrets, shared));
    case 'acp':
      return launch(program('acp'), acpBrief(agent, project, shared));
  }
}

function program(name: string): Pick<AgentLaunch, 'script' | 'args'> {
  return { script: 'exec "$@"', args: [process.execPath, packagePath('dist', 'programs', `${name}.cjs`)] };
}

function acpBrief({ acp, model }: AcpAgent, project: Project, shared: Brief): AcpBrief {
  return typeof acp === 'string'
    ? { ...shared, model, profile: acp, command: PROFILES[acp].command }
    : { ...shared, model, profile: undefined, command: commandArgv(project, acp) };
}

function modelBrief(agent: ModelAgent, secrets: Secrets, shared: Brief): ModelBrief {
  const { api, model, baseUrl, needsKey, price } = agent;
  const key = agent.keys.map((name) => secrets.get(name)).find(Boolean);
  return { ...shared, api, model, baseUrl, needsKey, price, key };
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
