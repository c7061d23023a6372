import { splitThinking } from '../../core/agents/thinking.ts';
import { isObject, type Json, mapValues } from '../../core/json/json.ts';
import { LIMITS } from '../../core/limits.ts';
import type { TraceEvent } from '../../core/turns/trace-events.ts';
import { excerpt } from './excerpt.ts';

/** Writes a turn's trace, and remembers what the agent said last, which is its reply. */
export class Tracer {
  reply = '';
  hasActed = false;
  readonly #write: (line: string) => void;
  /**
   * Streamed text is collected here and written in one piece, because a secret that is split across events would not be
   * masked.
   */
  #pendingText: { type: 'message' | 'thought'; text: string } | undefined;

  constructor(write: (line: string) => void) {
    this.#write = write;
  }

  appendText(type: 'message' | 'thought', piece: string): void {
    if (this.#pendingText?.type !== type) this.flush();
    this.#pendingText ??= { type, text: '' };
    this.#pendingText.text += piece;
  }

  event(event: TraceEvent): void {
    // Usage may be reported in the middle of a sentence.
    if (event.type !== 'usage') this.flush();
    if (event.type === 'tool_call') this.hasActed = true;
    const line = JSON.stringify({ ms: Math.round(performance.now()), ...(shortened(event as Json) as object) });
    this.#write(`${line}\n`);
  }

  flush(): void {
    const said = this.#pendingText;
    this.#pendingText = undefined;
    if (!said?.text.trim()) return;
    const parts = said.type === 'message' ? splitThinking(said.text) : { thought: said.text, said: '' };
    if (parts.thought.trim()) this.event({ type: 'thought', text: parts.thought });
    if (said.type === 'message') this.reply = parts.said;
    if (parts.said.trim()) this.event({ type: 'message', text: parts.said });
  }

  /** Discards the reply of a model call that failed. Its text stays in the trace. */
  discardReply(): void {
    this.flush();
    this.reply = '';
  }
}

function shortened(value: Json): Json {
  if (typeof value === 'string') return excerpt(value, LIMITS.traceTextBytes);
  if (Array.isArray(value)) return value.map(shortened);
  return isObject(value) ? mapValues(value, shortened) : value;
}
