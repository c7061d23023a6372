import type { Api, ModelAgent, ProfileName } from '../settings/agent-settings.ts';
import type { Allowance } from '../turns/trace.ts';

/** The variable in which a bundled program gets its brief, as JSON. The program takes it out before it starts anything. */
export const BRIEF_VARIABLE = 'COUNTERSIGN_BRIEF';

/** The variable in which the relay gets the server that it stands for, as JSON. */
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

export interface Brief {
  servers: Server[];
  allowance: Allowance;
}

/** An ACP agent's own folder, and the files in it that a turn needs: each full path, by its name there. */
export interface OwnFiles {
  folder: string;
  login: Record<string, string>;
  settings: Record<string, string>;
  /** The folder itself is then out of reach, and `login` names copies that the engine keeps up to date. */
  isSandboxed?: true;
}

export interface AcpBrief extends Brief {
  profile: { name: ProfileName; files: OwnFiles; hidden: string[] } | undefined;
  command: string[];
  model: string | undefined;
}

export interface ModelBrief extends Brief, Pick<ModelAgent, 'model' | 'baseUrl' | 'needsKey' | 'price'> {
  api: Api;
  key: string | undefined;
  /** The variables in which the agent or the step may pass another. */
  keyVariables: string[];
}
