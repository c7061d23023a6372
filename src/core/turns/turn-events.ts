import type { JsonObject } from '../json/json.ts';

/** The tool whose calls no layer may drop, since the attempt would then pass for a success. */
export const REPORT_FAILURE = 'report_failure';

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

/** One call to a turn's tools, whether it was executed or refused. */
export interface ToolCall {
  /** Null if the caller was refused before it named one. */
  tool: string | null;
  transport: Transport;
  /** The arguments, with secrets masked. Null if there were none, or if they are too large for an event. */
  arguments: JsonObject | null;
  /** Set if it was refused. */
  refusal?: { code: string; message: string };
}

export type TurnEvent =
  /**
   * The turn waits, because its agent is already taking as many turns as its `concurrency` allows. With `forBudget`, it
   * waits to see what other turns leave of a budget.
   */
  | { type: 'turn.queued'; path: string; agent: string; forBudget?: true }
  /** The turn waits, because another turn has found that its agent is at a usage limit. */
  | { type: 'turn.deferred'; path: string; agent: string; until: number }
  /** This goes in the run's stream, even if the call arrives after the run has ended. */
  | ({ type: 'tool.called'; path: string; attempt: number } & ToolCall)
  /** A call that belongs to no turn. It is in the project's stream. */
  | ({ type: 'tool.strayed' } & ToolCall);

/** The output file that stores the value passed to `set_output`. */
export const SET_OUTPUT = 'set-output.json';
