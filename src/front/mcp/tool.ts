import type { ServerContext } from '@modelcontextprotocol/server';
import type * as z from 'zod/mini';
import type { App } from '../../app/app.ts';
import type { Presentation } from '../../app/decisions/present.ts';
import type { ConnectionRunner } from '../../app/worker/connection-runner.ts';
import type { Actor, Viewer } from '../../core/access/actor.ts';
import type { Log } from '../../core/log.ts';
import type { Project } from '../../host/project/project.ts';

const MOST_LISTED = 50;

/** What the MCP server needs from the command line. */
export interface Host {
  project: Project;
  open(): Promise<App>;
  /** A command that the person can paste. */
  command(...words: string[]): string;
  /** A decision as plain text, the way that `show` prints it. */
  render(presentation: Presentation, now: number): string;
  log: Log;
  signal: AbortSignal;
}

/** The state of one client's connection. Nothing in it grants authority beyond what the journal records. */
export interface Connection {
  host: Host;
  app: App;
  runner: ConnectionRunner;
  /** Whoever replies to this connection's elicitations: the user, or the step that started this process. */
  user: Viewer;
  /** The handles of the turns that were claimed here and not yet submitted, by run and path. */
  turns: Map<string, string>;
  /** The decision that the caller was last shown, by run. */
  shown: Map<string, string>;
  /** What each unanswered elicitation showed, by its nonce. */
  asking: Map<string, Presentation>;
}

export interface Call extends Connection {
  /** The caller, which always counts as an agent, whatever name it gives. */
  by: Actor;
  canElicit: boolean;
  request: ServerContext['mcpReq'];
  /** Lets the client's next call start. A tool with `blocksNextCall` calls it before it waits for a run. */
  letNextStart(): void;
}

export interface McpTool<Input extends z.ZodMiniObject = z.ZodMiniObject> {
  name: string;
  description: string;
  input: Input;
  /**
   * A looser schema for the server to check in place of `input`. The turn checks the rest, and records any refusal in
   * the journal.
   */
  checked?: z.ZodMiniObject;
  /** Lets a client call it without asking its user. */
  readOnly?: true;
  /** The client's later calls wait until this one returns or calls `letNextStart`, so that they see what it did. */
  blocksNextCall?: true;
  /** Returns a value to send as JSON, or a request for input. */
  call(args: z.output<Input>, call: Call): Promise<object>;
}

export function mcpTool<Input extends z.ZodMiniObject>(definition: McpTool<Input>): McpTool {
  return definition;
}

/** A list under `key`, truncated to save the caller's tokens. `command` is the CLI command that prints all of it. */
export function firstOf(key: string, all: object[], command: string): object {
  const rest = all.length - MOST_LISTED;
  return {
    [key]: all.slice(0, MOST_LISTED),
    ...(rest > 0 && { left_out: `${rest} more. ${command} prints them all.` }),
  };
}
