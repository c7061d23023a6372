import { closeSync, readSync } from 'node:fs';
import { TRACE } from '../../core/turns/trace.ts';
import { parseTrace, type TraceEvent } from '../../core/turns/trace-events.ts';
import type { App } from '../app.ts';
import { type AttemptAddress, LOGS, type OpenFile, openRecord } from './evidence-files.ts';

const PIECE_BYTES = 2 * 1024 * 1024;
const REPLY_BYTES = 256 * 1024;
const NEWLINE = 10;

export interface ConversationPage {
  events: TraceEvent[];
  /** Where to read on from, now or once the agent has said more. */
  next: number;
  /** Whether there is more to read now. */
  more: boolean;
  /** On the last page, what the agent gave as its reply. A `command` agent prints this, and need not trace it. */
  reply: { text: string; truncated: boolean } | null;
}

/** What an agent said and did in its turn, a piece at a time. `from` counts the bytes of its trace. */
export async function conversation(app: App, address: AttemptAddress, from = 0): Promise<ConversationPage> {
  const { piece, more } = readPiece(await openRecord(app, address, TRACE), from, PIECE_BYTES);
  // Half a line waits for its end, unless it fills the piece: that one can be read only from the record itself.
  const end = piece.lastIndexOf(NEWLINE) + 1 || (more ? piece.length : 0);
  return {
    events: parseTrace(piece.subarray(0, end).toString()),
    next: from + end,
    more,
    reply: more ? null : await replyOf(app, address),
  };
}

async function replyOf(app: App, address: AttemptAddress): Promise<ConversationPage['reply']> {
  const { piece, more } = readPiece(await openRecord(app, address, LOGS.stdout), 0, REPLY_BYTES);
  const text = new TextDecoder().decode(piece, { stream: more }).trim();
  return text ? { text, truncated: more } : null;
}

/** Closes the file. */
function readPiece({ fd, bytes }: OpenFile, from: number, most: number): { piece: Buffer; more: boolean } {
  const piece = Buffer.alloc(Math.max(0, Math.min(most, bytes - from)));
  if (fd !== undefined) {
    try {
      if (piece.length > 0) readSync(fd, piece, 0, piece.length, from);
    } finally {
      closeSync(fd);
    }
  }
  return { piece, more: from + piece.length < bytes };
}
