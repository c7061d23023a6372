import { setTimeout as delay } from 'node:timers/promises';
import { type ModelMessage, streamText, type TextStreamPart, type ToolSet } from 'ai';
import type { ModelBrief } from '../../core/agents/brief.ts';
import { splitThinking } from '../../core/agents/thinking.ts';
import { messageOf } from '../../core/errors.ts';
import type { Json } from '../../core/json/json.ts';
import { LIMITS } from '../../core/limits.ts';
import { count } from '../../core/text/words.ts';
import { Failure } from '../shared/failure.ts';
import type { Turn } from '../shared/take-turn.ts';
import type { Tracer } from '../shared/tracer.ts';
import { diagnose, failureOfEnding, Passing } from './diagnose.ts';
import type { Model } from './providers.ts';
import { Spending } from './spending.ts';

/** Before the first reply, ending the turn loses nothing, and the engine waits out a limit at no cost to the timeout. */
const AT_FIRST = { pausesMs: [250, 750], longestMs: 2000 };
const UNDER_WAY = { pausesMs: [2000, 4000], longestMs: 60_000 };
/** A call that fails after this much silence met a server that does not answer. */
const STALLED_MS = 60_000;

interface Request {
  system?: string;
  messages: ModelMessage[];
  tools?: ToolSet;
}

/** Makes one turn's calls to its model: traces them, counts what they use, and repeats those that may yet work. */
export class Caller {
  readonly #turn: Turn<ModelBrief>;
  readonly #model: Model;
  readonly #spending: Spending;
  #replies = 0;
  #heardAt = 0;

  constructor(turn: Turn<ModelBrief>, model: Model) {
    this.#turn = turn;
    this.#model = model;
    this.#spending = new Spending(turn.brief);
  }

  /** Gives the model's message and, if it called tools, a second one with their results. */
  async act(system: string, messages: ModelMessage[], tools: ToolSet): Promise<ModelMessage[]> {
    return (await this.#persist({ system, messages, tools }, this.#turn.trace)).messages;
  }

  /** A question on the side, with no tools. Its answer is no part of the turn's reply. */
  async ask(question: string): Promise<string> {
    const { text } = await this.#persist({ messages: [{ role: 'user', content: question }] }, undefined);
    return splitThinking(text).said.trim();
  }

  /** The SDK's own retries miss an error in mid-stream, and go on even when told to stay away for hours. */
  async #persist(request: Request, trace: Tracer | undefined): Promise<{ text: string; messages: ModelMessage[] }> {
    if (this.#replies >= LIMITS.modelCalls)
      throw new Failure('refused', `it was still working after ${count(LIMITS.modelCalls, 'call')} to the model`);
    const { signal } = this.#turn;
    const { pausesMs, longestMs } = this.#replies === 0 ? AT_FIRST : UNDER_WAY;
    for (let failures = 0; ; failures++) {
      signal.throwIfAborted();
      try {
        const reply = await this.#call(request, trace);
        this.#replies++;
        return reply;
      } catch (error) {
        trace?.retract();
        const failure = diagnose(error);
        const pause = pausesMs[failures];
        const isStalled = performance.now() - this.#heardAt > STALLED_MS;
        if (!(failure instanceof Passing) || pause === undefined || isStalled) throw failure;
        const wait = failure.retryAfterMs ?? pause;
        if (wait > longestMs) throw failure;
        await delay(wait, undefined, { signal });
      }
    }
  }

  /** The SDK runs tools only after a reply has ended well, so a call that failed has done nothing. */
  async #call(request: Request, trace: Tracer | undefined): Promise<{ text: string; messages: ModelMessage[] }> {
    this.#heardAt = performance.now();
    const result = streamText({
      ...this.#model,
      ...request,
      abortSignal: this.#turn.signal,
      maxRetries: 0,
      // Errors come in the stream too. Without this, the SDK prints each with the whole request.
      onError() {},
    });
    let error: unknown;
    let hasCalledTools = false;
    for await (const part of result.fullStream) {
      if (part.type === 'error') error ??= part.error;
      else if (!error) this.#heardAt = performance.now();
      if (part.type === 'tool-call') hasCalledTools = true;
      if (trace) record(trace, part);
      if (part.type !== 'finish-step') continue;
      const usage = this.#spending.add(part.usage);
      if (usage) this.#turn.spend(usage);
      error ??= failureOfEnding(part.finishReason, part.rawFinishReason, hasCalledTools);
    }
    if (error) throw error;
    return { text: await result.text, messages: (await result.response).messages };
  }
}

function record(trace: Tracer, part: TextStreamPart<ToolSet>): void {
  if (part.type === 'text-delta') trace.say('message', part.text);
  if (part.type === 'reasoning-delta') trace.say('thought', part.text);
  if (part.type === 'tool-call')
    trace.event({ type: 'tool_call', id: part.toolCallId, tool: part.toolName, input: part.input as Json });
  if (part.type === 'tool-result')
    trace.event({ type: 'tool_result', id: part.toolCallId, output: String(part.output) });
  if (part.type === 'tool-error')
    trace.event({ type: 'tool_result', id: part.toolCallId, failed: true, output: messageOf(part.error) });
}
