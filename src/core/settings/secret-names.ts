import { isTask, type Workflow } from '../workflow/workflow.ts';
import { secretsOf } from './agent-settings.ts';
import { serverSecrets } from './mcp-servers.ts';
import type { Settings } from './settings.ts';

/** A shorter value, such as a chat's number, would match ordinary output. */
const MIN_ENGINE_SECRET_LENGTH = 8;

/** The secrets that a workflow's steps and their MCP servers are given. */
export function workflowSecrets({ all }: Workflow): string[] {
  const names = [...all.values()]
    .filter(isTask)
    .flatMap((step) => [
      ...Object.values(step.secrets),
      ...(step.kind === 'agent' ? serverSecrets(step.mcpServers) : []),
    ]);
  return [...new Set(names)];
}

/** The names of all that a run masks: its own secrets, the agents' and the engine's. */
export function secretsToMask(own: string[], settings: Settings, values: Pick<Map<string, string>, 'get'>): string[] {
  const isLong = (name: string): boolean => (values.get(name)?.length ?? 0) >= MIN_ENGINE_SECRET_LENGTH;
  return [...own, ...[...settings.agents.values()].flatMap(secretsOf), ...settings.engineSecrets.filter(isLong)];
}
