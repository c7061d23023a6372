import type { Api, ModelAgent, ProfileName } from '../settings/agent-settings.ts';
import type { Allowance } from '../turns/trace.ts';

/**
 * The variable that passes a `TurnConfig` to a program in `src/programs/`, as JSON. The program deletes it before it
 * starts any child.
 */
export const BRIEF_VARIABLE = 'COUNTERSIGN_BRIEF';

/** The variable that tells the relay which server to forward to, as JSON. */
export const RELAY_VARIABLE = 'COUNTERSIGN_RELAY';

export interface RemoteServer {
  url: string;
  headers: Record<string, string>;
}

/** An MCP server, with its secrets filled in. */
export type Server = { name: string } & (
  | { command: string; args: string[]; env: Record<string, string> }
  | RemoteServer
);

export interface TurnConfig {
  servers: Server[];
  allowance: Allowance;
}

/**
 * An ACP agent's home folder, and the files in it that a turn needs. Each map goes from a relative name to a full path.
 */
export interface AgentFiles {
  folder: string;
  login: Record<string, string>;
  settings: Record<string, string>;
  /** If set, the agent cannot reach `folder`, and `login` names copies that the engine keeps up to date. */
  isSandboxed?: true;
}

export interface AcpConfig extends TurnConfig {
  profile: { name: ProfileName; files: AgentFiles; hidden: string[] } | undefined;
  command: string[];
  model: string | undefined;
}

export interface ModelConfig extends TurnConfig, Pick<ModelAgent, 'model' | 'baseUrl' | 'needsKey' | 'price'> {
  api: Api;
  key: string | undefined;
  /** The variables through which the agent's settings or the step may pass a key that overrides `key`. */
  keyVariables: string[];
}
