import type { ServerContext } from '@modelcontextprotocol/server';
import type * as z from 'zod/mini';
import type { App } from '../../app/app.ts';
import type { Presentation } from '../../app/decisions/present.ts';
import type { ConnectionRunner } from '../../app/worker/connection-runner.ts';
import type { Actor, Viewer } from '../../core/access/actor.ts';
import type { Log } from '../../core/log.ts';
import type { Project } from '../../host/project/project.ts';

const MOST_LISTED = 50;

/** What the command line lends the server. */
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

/** What lasts from one call to the next. None of it gives authority that the journal does not. */
export interface Connection {
  host: Host;
  app: App;
  attendant: ConnectionRunner;
  /** Whoever replies to this connection's elicitations: the user, or the step that started this process. */
  user: Viewer;
  /** The handles of the turns that were claimed here and not yet submitted, by run and path. */
  turns: Map<string, string>;
  /** The decision that the caller was last shown, by run. */
  shown: Map<string, string>;
  /** What each unanswered elicitation asks about and offers, by its nonce. */
  asking: Map<string, { decision: string; options: string[] }>;
}

export interface Call extends Connection {
  /** The caller. It is an agent, whatever it says. */
  by: Actor;
  canElicit: boolean;
  request: ServerContext['mcpReq'];
}

export interface McpTool<Input extends z.ZodMiniObject = z.ZodMiniObject> {
  name: string;
  description: string;
  input: Input;
  /** What the server checks, if less than `input`. A turn's executor checks the rest, and journals its refusal. */
  checked?: z.ZodMiniObject;
  /** Lets a client call it without asking its user. */
  readOnly?: true;
  /** Gives a value to send as JSON, or a request for input. */
  call(args: z.output<Input>, call: Call): Promise<object>;
}

export function mcpTool<Input extends z.ZodMiniObject>(definition: McpTool<Input>): McpTool {
  return definition;
}

/** A list under `key`, cut to its first part since a model pays for each word. `command` prints the whole. */
export function firstOf(key: string, all: object[], command: string): object {
  const rest = all.length - MOST_LISTED;
  return {
    [key]: all.slice(0, MOST_LISTED),
    ...(rest > 0 && { left_out: `${rest} more. ${command} prints them all.` }),
  };
}
