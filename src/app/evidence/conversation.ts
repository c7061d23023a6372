import { closeSync, readSync } from 'node:fs';
import { parseTrace, TRACE, type TraceEvent } from '../../core/turns/trace.ts';
import type { App } from '../app.ts';
import { type AttemptAddress, openRecord } from './evidence-files.ts';

const PIECE_BYTES = 2 * 1024 * 1024;
const NEWLINE = 10;

export interface ConversationPage {
  events: TraceEvent[];
  /** Where to read on from, now or once the agent has said more. */
  next: number;
  /** Whether there is more to read now. */
  more: boolean;
}

/** What an agent said and did in its turn, a piece at a time. `from` counts the bytes of its trace. */
export async function conversation(app: App, address: AttemptAddress, from = 0): Promise<ConversationPage> {
  const { fd, bytes } = await openRecord(app, address, TRACE);
  const piece = Buffer.alloc(Math.max(0, Math.min(PIECE_BYTES, bytes - from)));
  if (fd !== undefined) {
    try {
      if (piece.length > 0) readSync(fd, piece, 0, piece.length, from);
    } finally {
      closeSync(fd);
    }
  }
  const more = from + piece.length < bytes;
  // Half a line waits for its end, unless it fills the piece: that one can be read only from the record itself.
  const end = piece.lastIndexOf(NEWLINE) + 1 || (more ? piece.length : 0);
  return { events: parseTrace(piece.subarray(0, end).toString()), next: from + end, more };
}
