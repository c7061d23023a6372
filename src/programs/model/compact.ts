import type { ModelMessage } from 'ai';
import { fenced, fill } from '../../core/text/fill.ts';
import { excerpt } from '../turn/excerpt.ts';
import { ContextOverflow } from './diagnose.ts';
import resumed from './resumed.md?raw';
import summarise from './summarise.md?raw';

/**
 * The largest share of a conversation's length that the latest exchanges may take after compaction. The summary may
 * take as much again.
 */
const RECENT_SHARE = 0.25;
const SHORTEST_CHARS = 2000;

export interface Conversation {
  task: string;
  /** The model's summary of the exchanges that have been taken out. */
  notes: string;
  /** Each is a message of the model's and the results of its tool calls, which providers require together. */
  exchanges: ModelMessage[][];
}

export function messagesOf({ task, notes, exchanges }: Conversation): ModelMessage[] {
  const content = notes ? `${task}\n\n${fill(resumed, { notes: fenced(notes) })}` : task;
  return [{ role: 'user', content }, ...exchanges.flat()];
}

/** Replaces the older exchanges with a summary. The task is never shortened. */
export async function compact(
  { task, notes, exchanges }: Conversation,
  ask: (question: string) => Promise<string>,
): Promise<Conversation> {
  const texts = exchanges.map((exchange) => exchange.map(transcribe).join(''));
  const length = texts.join('').length;
  let from = texts.length;
  for (let recentChars = 0; from > 1; from--) {
    recentChars += texts[from - 1]?.length ?? 0;
    if (recentChars > length * RECENT_SHARE) break;
  }
  const notesChars = Math.max(SHORTEST_CHARS, Math.floor((length + notes.length) * RECENT_SHARE));

  // The model reads all that is taken out, in as many parts as its context needs.
  let unread = texts.slice(0, from).join('');
  let partChars = Math.max(SHORTEST_CHARS, Math.ceil(length * (1 - RECENT_SHARE)));
  let summary = notes;
  while (unread) {
    const part = unread.slice(0, partChars).replace(/[\ud800-\udbff]$/, '');
    try {
      const written = await ask(fill(summarise, { task: fenced(task), notes: fenced(summary), part: fenced(part) }));
      // If the model writes nothing, an excerpt at least shows it where the work stands.
      summary = excerpt(written || summary + part, notesChars);
      unread = unread.slice(part.length);
    } catch (error) {
      if (!(error instanceof ContextOverflow) || part.length <= SHORTEST_CHARS) throw error;
      partChars = Math.ceil(part.length / 2);
    }
  }
  return {
    task,
    notes: summary,
    exchanges: exchanges.slice(from).map((exchange) => exchange.map(withoutSignedThinking)),
  };
}

/** What a message says and does, as plain text, without its thinking. */
export function transcribe({ role, content }: { role: string; content: ModelMessage['content'] }): string {
  if (typeof content === 'string') return `[${role}]\n${content}\n`;
  const lines = content.map((part) => {
    if (part.type === 'text') return `[${role}]\n${part.text}\n`;
    if (part.type === 'tool-call') return `[call to ${part.toolName}]\n${JSON.stringify(part.input)}\n`;
    if (part.type !== 'tool-result' || !('value' in part.output)) return '';
    const { value } = part.output;
    return `[result of ${part.toolName}]\n${typeof value === 'string' ? value : JSON.stringify(value)}\n`;
  });
  return lines.join('');
}

/**
 * Removes Anthropic's thinking blocks. Their signature can cover the earlier conversation, so the API refuses them
 * after compaction.
 */
function withoutSignedThinking(message: ModelMessage): ModelMessage {
  if (message.role !== 'assistant' || typeof message.content === 'string') return message;
  const content = message.content.filter((part) => part.type !== 'reasoning' || !part.providerOptions?.anthropic);
  return { ...message, content };
}
