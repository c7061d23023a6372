import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { claudeVariables } from '../../core/agents/hosts/claude.ts';
import { hostsOf } from '../../core/agents/hosts/common.ts';
import { profileOf, providerHosts } from '../../core/agents/hosts/provider-hosts.ts';
import { PROFILES } from '../../core/agents/profiles.ts';
import { PROXY_VARIABLE } from '../../core/network/sandbox-ports.ts';
import type { LaunchedAgent } from '../../core/settings/agent-settings.ts';
import type { McpServer } from '../../core/settings/mcp-servers.ts';
import type { Environment } from '../../host/project/secrets.ts';
import type { Runtime } from '../runtime.ts';
import { ownFiles } from './acp-files.ts';

/** The hosts that a turn reaches under any `network`: its tools, its MCP servers and its provider. */
export function turnServices(agent: LaunchedAgent, servers: McpServer[], env: Environment): string[] {
  const provider = providerHosts(agent, {
    env,
    model: agent.kind === 'acp' ? agent.model : undefined,
    ownFile: (name) => ownFile(agent, env, name),
    file: (path) => textOf(resolve(env.HOME ?? homedir(), path)),
  });
  const urls = servers.flatMap((server) => (server.kind === 'http' ? server.url : []));
  return [...new Set([...hostsOf(env.COUNTERSIGN_TURN_URL, ...urls), ...provider])];
}

/** The proxy that an agent's own settings name, which is its user's choice as much as one in the environment. */
export function proxyInSettings(agent: LaunchedAgent, env: Environment): Record<string, string> {
  if (agent.kind !== 'acp' || agent.acp !== 'claude') return {};
  const variables = Object.entries(claudeVariables(ownFile(agent, env, 'settings.json')));
  return Object.fromEntries(variables.filter(([name]) => PROXY_VARIABLE.test(name)));
}

/** The text of an agent's login files, as they are now. It is empty if the agent has none. */
export function readLogin({ settings, environment }: Runtime, name: string): string {
  const agent = settings().agents.get(name);
  if (agent?.kind !== 'acp' || typeof agent.acp !== 'string') return '';
  const { login } = ownFiles(PROFILES[agent.acp], { ...environment, ...agent.env });
  return Object.values(login).map(textOf).join('');
}

function ownFile(agent: LaunchedAgent, env: Environment, name: string): string | undefined {
  const profile = agent.kind === 'acp' && profileOf(agent);
  if (!profile) return undefined;
  const { login, settings } = ownFiles(PROFILES[profile], env);
  const path = settings[name] ?? login[name];
  return path && textOf(path);
}

/** What we cannot read, the agent cannot either. */
function textOf(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}
