import type { JsonObject } from '../json/json.ts';

export type Transport = 'mcp' | 'http' | 'attached';

/** The turn that something came from. */
export interface Origin {
  workflow: string;
  run: string;
  step: string;
  address: string;
  path: string;
  /** The item of the nearest `for_each`, as a decision names it. */
  item?: string;
  attempt: number;
}

/** One call to a turn's tools, whether it was carried out or refused. */
export interface ToolCall {
  /** Null if the caller was refused before it named one. */
  tool: string | null;
  transport: Transport;
  /** Masked. Null if there were none, or they are too large for an event. */
  arguments: JsonObject | null;
  /** Set if it was refused. */
  refusal?: { code: string; message: string };
}

export type TurnEvent =
  /** Its agent is taking as many turns as its `concurrency` allows. */
  | { type: 'turn.queued'; path: string; agent: string }
  /** Its agent is at a usage limit that another turn met. */
  | { type: 'turn.deferred'; path: string; agent: string; until: number }
  /** In the run's stream, even when it comes after the run has ended. */
  | ({ type: 'tool.called'; path: string; attempt: number } & ToolCall)
  /** A call that belongs to no turn. It is in the project's stream. */
  | ({ type: 'tool.strayed' } & ToolCall);

/** The output file that holds what `set_output` was given. */
export const SET_OUTPUT = 'set-output.json';
