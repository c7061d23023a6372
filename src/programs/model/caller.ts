import { setTimeout as delay } from 'node:timers/promises';
import { type ModelMessage, streamText, type TextStreamPart, type ToolSet } from 'ai';
import { splitThinking } from '../../core/agents/thinking.ts';
import type { ModelConfig } from '../../core/agents/turn-config.ts';
import { messageOf } from '../../core/errors.ts';
import type { Json } from '../../core/json/json.ts';
import { LIMITS } from '../../core/limits.ts';
import { count } from '../../core/text/words.ts';
import { Failure } from '../turn/failure.ts';
import type { Turn } from '../turn/take-turn.ts';
import type { Tracer } from '../turn/tracer.ts';
import { diagnose, failureOfEnding, TransientFailure } from './diagnose.ts';
import type { Model } from './providers.ts';
import { Spending } from './spending.ts';
import { repairFailureReport } from './tools/servers.ts';

/**
 * Before the first reply, retries are brief. Ending the turn then loses no work, and the engine can wait out a limit
 * without using up the step's timeout.
 */
const FIRST_CALL_RETRIES = { pausesMs: [250, 750], longestMs: 2000 };
const LATER_CALL_RETRIES = { pausesMs: [2000, 4000], longestMs: 60_000 };
/** A call that fails after this long without any data is not retried, because the server is not answering. */
const STALLED_MS = 60_000;

interface Request {
  system?: string;
  messages: ModelMessage[];
  tools?: ToolSet;
}

/** Makes one turn's model calls. It traces them, counts their usage, and retries transient failures. */
export class ModelCaller {
  readonly #turn: Turn<ModelConfig>;
  readonly #model: Model;
  readonly #spending: Spending;
  #replies = 0;
  #lastDataAt = 0;

  constructor(turn: Turn<ModelConfig>, model: Model) {
    this.#turn = turn;
    this.#model = model;
    this.#spending = new Spending(turn.config);
  }

  /** Gives the model's message and, if it called tools, a second one with their results. */
  async act(system: string, messages: ModelMessage[], tools: ToolSet): Promise<ModelMessage[]> {
    return (await this.#callWithRetries({ system, messages, tools }, this.#turn.trace)).messages;
  }

  /** Asks a separate question, with no tools. The answer is not traced, and is not part of the turn's reply. */
  async ask(question: string): Promise<string> {
    const { text } = await this.#callWithRetries({ messages: [{ role: 'user', content: question }] }, undefined);
    return splitThinking(text).said.trim();
  }

  /**
   * The SDK's own retries are not used: they miss errors in the middle of a stream, and ignore a Retry-After of hours.
   */
  async #callWithRetries(
    request: Request,
    trace: Tracer | undefined,
  ): Promise<{ text: string; messages: ModelMessage[] }> {
    if (this.#replies >= LIMITS.modelCalls)
      throw new Failure('refused', `it was still working after ${count(LIMITS.modelCalls, 'call')} to the model`);
    const { signal } = this.#turn;
    const { pausesMs, longestMs } = this.#replies === 0 ? FIRST_CALL_RETRIES : LATER_CALL_RETRIES;
    for (let failures = 0; ; failures++) {
      signal.throwIfAborted();
      try {
        const reply = await this.#call(request, trace);
        this.#replies++;
        return reply;
      } catch (error) {
        trace?.discardReply();
        const failure = diagnose(error);
        const pause = pausesMs[failures];
        const isStalled = performance.now() - this.#lastDataAt > STALLED_MS;
        if (!(failure instanceof TransientFailure) || pause === undefined || isStalled) throw failure;
        const wait = failure.retryAfterMs ?? pause;
        if (wait > longestMs) throw failure;
        await delay(wait, undefined, { signal });
      }
    }
  }

  /** The SDK runs tools only after a reply has ended well, so a call that failed has done nothing. */
  async #call(request: Request, trace: Tracer | undefined): Promise<{ text: string; messages: ModelMessage[] }> {
    this.#lastDataAt = performance.now();
    const result = streamText({
      ...this.#model,
      ...request,
      abortSignal: this.#turn.signal,
      maxRetries: 0,
      experimental_repairToolCall: repairFailureReport,
      // Errors come in the stream too. Without this, the SDK prints each with the whole request.
      onError() {},
    });
    let error: unknown;
    let hasCalledTools = false;
    for await (const part of result.fullStream) {
      if (part.type === 'error') error ??= part.error;
      else if (!error) this.#lastDataAt = performance.now();
      if (part.type === 'tool-call') hasCalledTools = true;
      if (trace) record(trace, part);
      if (part.type !== 'finish-step') continue;
      const usage = this.#spending.add(part.usage);
      if (usage) this.#turn.reportUsage(usage);
      error ??= failureOfEnding(part.finishReason, part.rawFinishReason, hasCalledTools);
    }
    if (error) throw error;
    return { text: await result.text, messages: (await result.response).messages };
  }
}

function record(trace: Tracer, part: TextStreamPart<ToolSet>): void {
  if (part.type === 'text-delta') trace.appendText('message', part.text);
  if (part.type === 'reasoning-delta') trace.appendText('thought', part.text);
  if (part.type === 'tool-call')
    trace.event({ type: 'tool_call', id: part.toolCallId, tool: part.toolName, input: part.input as Json });
  if (part.type === 'tool-result')
    trace.event({ type: 'tool_result', id: part.toolCallId, output: String(part.output) });
  if (part.type === 'tool-error')
    trace.event({ type: 'tool_result', id: part.toolCallId, failed: true, output: messageOf(part.error) });
}
