import { parseTrace, TRACE, type TraceEvent } from '../core/journal/trace.ts';
import { isRegularFile, readRange } from '../host/files.ts';
import type { App } from './app.ts';
import { type AttemptAddress, findAttempt } from './evidence-files.ts';

const PAGE_BYTES = 1024 * 1024;
const NEWLINE = 0x0a;

export interface Conversation {
  events: TraceEvent[];
  /** The `from` of the next page. Null once the turn is over and all of it has been read. */
  next: number | null;
}

/** A page of what an agent did in an attempt, which may still be running. */
export async function conversation(app: App, address: AttemptAddress, from = 0): Promise<Conversation> {
  const { dir, result } = await findAttempt(app, address);
  const path = app.evidence.path(dir, TRACE);
  const page = isRegularFile(path) ? readRange(path, from, PAGE_BYTES) : Buffer.alloc(0);
  const isFull = page.length === PAGE_BYTES;
  if (result && !isFull) return { events: parseTrace(page.toString()), next: null };
  // A line that fills a whole page is passed over.
  const whole = page.lastIndexOf(NEWLINE) + 1 || (isFull ? PAGE_BYTES : 0);
  return { events: parseTrace(page.subarray(0, whole).toString()), next: from + whole };
}
