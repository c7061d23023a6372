import type * as z from 'zod/mini';
import type { Actor } from '../../core/access/actor.ts';
import type { JsonObject } from '../../core/json/json.ts';
import type { Masker } from '../../core/masking/mask.ts';
import type { AttemptResult } from '../../core/runs/run-events.ts';
import type { Origin, ToolCall } from '../../core/turns/turn-events.ts';
import type { Runtime } from '../runtime.ts';
import type { Turn } from './turn.ts';

/** One section of a prompt, or nothing. `room` is how many bytes of the size budget are left for it. */
export type PromptPart = (turn: Turn, room: number) => string | undefined | Promise<string | undefined>;

/** All that a kind of turn is told and may call. What is not listed here does not reach it. */
export interface TurnKind {
  /** What it must be told in full, in order. */
  task: PromptPart[];
  /** Background, most needed first. Together these are cut to `contextBytes`. */
  context: PromptPart[];
  contextBytes: number;
  /** The prompt lists these itself, and says how to call them. */
  tools: Tool[];
  /** Judges a sealed attempt by its calls, before `expect` does. */
  judge?(result: AttemptResult, turn: Turn): AttemptResult;
  /** Keeps what later runs must know of the final result, just before that is recorded. */
  after?(result: AttemptResult, caller: Pick<ToolContext, 'runtime' | 'origin'>): Promise<void>;
}

/** An open turn as plain facts, which is all that a step's tools need. */
export interface ToolContext {
  runtime: Runtime;
  origin: Origin;
  actor: Actor;
  masker: Masker;
  outputDir: string;
  /** Its calls so far, refused ones too. */
  calls: readonly ToolCall[];
}

export interface Tool<C = Turn, Input extends z.ZodMiniObject = z.ZodMiniObject> {
  name: string;
  description: string;
  input: Input;
  /** Its arguments are data for later steps, so it gets them as they were sent. The journal still has them masked. */
  takesData?: true;
  /**
   * Gets arguments that fit `input`, with secrets masked. A turn's calls run one at a time, and the turn is not judged
   * while one is in flight. To refuse, throw a `CountersignError` that tells a model what to try next.
   */
  call(args: z.output<Input>, caller: C): JsonObject | Promise<JsonObject>;
}

export function tool<Input extends z.ZodMiniObject>(definition: Tool<Turn, Input>): Tool {
  return definition;
}

/** A tool that also works in a process that does not own the run. */
export function stepTool<Input extends z.ZodMiniObject>(definition: Tool<ToolContext, Input>): Tool<ToolContext> {
  return definition;
}
