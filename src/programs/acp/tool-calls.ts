import type { ToolCallContent, ToolCallUpdate } from '@agentclientprotocol/sdk/unstable';
import type { Json } from '../../core/json/json.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Tracer } from '../turn/tracer.ts';

/** Merges the many updates of each tool call into two events: the call, and its result. */
export class ToolCalls {
  readonly #trace: Tracer;
  readonly #open = new Map<string, { call: ToolCallUpdate; isTraced: boolean; printed: string }>();
  readonly #finished = new Set<string>();

  constructor(trace: Tracer) {
    this.#trace = trace;
  }

  /** Records an update, and returns true if it ends the call. */
  update(update: ToolCallUpdate): boolean {
    const id = update.toolCallId;
    if (this.#finished.has(id)) return false;
    const entry = this.#open.get(id) ?? { call: { toolCallId: id }, isTraced: false, printed: '' };
    this.#open.set(id, entry);
    Object.assign(entry.call, Object.fromEntries(Object.entries(update).filter(([, value]) => value != null)));
    // Codex streams what a command prints here, and nowhere else.
    const streamed = update._meta?.terminal_output_delta as { data?: string } | undefined;
    if (entry.printed.length < LIMITS.readBytes) entry.printed += streamed?.data ?? '';
    const { status, content, rawOutput } = entry.call;
    if (status && status !== 'pending') this.start(id);
    if (status !== 'completed' && status !== 'failed') return false;

    this.#open.delete(id);
    this.#finished.add(id);
    const raw = typeof rawOutput === 'string' ? rawOutput : (JSON.stringify(rawOutput) ?? '');
    const output = (content ?? []).map(textOf).join('\n').trim() || entry.printed || raw;
    this.#trace.event({ type: 'tool_result', id, failed: status === 'failed' || undefined, output });
    return true;
  }

  /**
   * Writes a call to the trace. Do not call this while the call is pending, because its input may still be arriving.
   */
  start(id: string): void {
    const entry = this.#open.get(id);
    if (!entry || entry.isTraced) return;
    entry.isTraced = true;
    const { name, title, kind, rawInput } = entry.call;
    this.#trace.event({ type: 'tool_call', id, tool: name ?? title ?? kind ?? 'tool', input: rawInput as Json });
  }

  /** Traces the calls that were still pending when the turn ended. */
  startAll(): void {
    for (const id of this.#open.keys()) this.start(id);
  }
}

function textOf(part: ToolCallContent): string {
  if (part.type === 'diff') return `Changed ${part.path}`;
  if (part.type !== 'content') return '';
  return part.content.type === 'text' ? part.content.text : `[${part.content.type}]`;
}
