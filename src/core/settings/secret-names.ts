import type { Step, Workflow } from '../workflow/workflow.ts';
import { secretsOf } from './agent-settings.ts';
import { serverSecrets } from './mcp-servers.ts';
import type { Settings } from './settings.ts';

/**
 * The engine's own secrets are masked only from this length. A shorter value, such as a chat id, would match ordinary
 * output.
 */
const MIN_ENGINE_SECRET_LENGTH = 8;

/** The secrets that a workflow's steps and their MCP servers are given. */
export function workflowSecrets({ all }: Workflow): string[] {
  return [...new Set([...all.values()].flatMap(stepSecrets))];
}

function stepSecrets(step: Step): string[] {
  switch (step.kind) {
    case 'checkout':
    case 'run':
      return Object.values(step.secrets);
    case 'agent':
      return [...Object.values(step.secrets), ...serverSecrets(step.mcpServers)];
    case 'checkpoint':
    case 'group':
    case 'workflow':
    case 'set':
    case 'wait':
    case 'goto':
    case 'stop':
      return [];
  }
}

/** The names of all the secrets that a run masks: its own, the agents' and the engine's. */
export function secretsToMask(own: string[], settings: Settings, values: Pick<Map<string, string>, 'get'>): string[] {
  const isLong = (name: string): boolean => (values.get(name)?.length ?? 0) >= MIN_ENGINE_SECRET_LENGTH;
  return [...own, ...[...settings.agents.values()].flatMap(secretsOf), ...settings.engineSecrets.filter(isLong)];
}
