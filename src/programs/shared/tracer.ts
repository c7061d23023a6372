import { splitThinking } from '../../core/agents/thinking.ts';
import { isObject, type Json, mapValues } from '../../core/json/json.ts';
import { LIMITS } from '../../core/limits.ts';
import type { TraceEvent } from '../../core/turns/trace.ts';
import { excerpt } from './excerpt.ts';

/** Writes a turn's trace, and remembers what the agent said last, which is its reply. */
export class Tracer {
  reply = '';
  hasActed = false;
  readonly #write: (line: string) => void;
  /** Text arrives in pieces and is written whole: a secret that was cut in two would not be masked. */
  #speaking: { type: 'message' | 'thought'; text: string } | undefined;

  constructor(write: (line: string) => void) {
    this.#write = write;
  }

  say(type: 'message' | 'thought', piece: string): void {
    if (this.#speaking?.type !== type) this.flush();
    this.#speaking ??= { type, text: '' };
    this.#speaking.text += piece;
  }

  event(event: TraceEvent): void {
    // Usage may be reported in the middle of a sentence.
    if (event.type !== 'usage') this.flush();
    if (event.type === 'tool_call') this.hasActed = true;
    const line = JSON.stringify({ ms: Math.round(performance.now()), ...(shortened(event as Json) as object) });
    this.#write(`${line}\n`);
  }

  flush(): void {
    const said = this.#speaking;
    this.#speaking = undefined;
    if (!said?.text.trim()) return;
    const parts = said.type === 'message' ? splitThinking(said.text) : { thought: said.text, said: '' };
    if (parts.thought.trim()) this.event({ type: 'thought', text: parts.thought });
    if (said.type === 'message') this.reply = parts.said;
    if (parts.said.trim()) this.event({ type: 'message', text: parts.said });
  }

  /** The call that was speaking has failed. What it said stays in the trace, and is not the reply. */
  retract(): void {
    this.flush();
    this.reply = '';
  }
}

function shortened(value: Json): Json {
  if (typeof value === 'string') return excerpt(value, LIMITS.traceTextBytes);
  if (Array.isArray(value)) return value.map(shortened);
  return isObject(value) ? mapValues(value, shortened) : value;
}
