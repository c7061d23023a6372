import { CountersignError } from '../errors.ts';
import { sha256 } from '../hash.ts';
import { decodeWithSpellings, encodeWithSpellings } from '../json/spelling.ts';
import type { Head, Recorded } from './events.ts';

/** Increase this when an event's fields change their meaning, and convert older events in `decodeEvent`. */
const EVENT_VERSION = 1;
const CURRENT_PREFIX = `{"v":${EVENT_VERSION},`;

export const EMPTY_HEAD: Head = { seq: 0, hash: '' };

/**
 * An event as it is stored. The hash covers the stored text itself, so a change of serialiser cannot break the chain.
 */
export interface Link extends Head {
  body: string;
}

export function linkAfter(stream: string, head: Head, body: string): Link {
  const seq = head.seq + 1;
  return { seq, body, hash: sha256(`${head.hash}\n${stream}\n${seq}\n${body}`) };
}

export function encodeEvent(event: Recorded): string {
  return encodeWithSpellings({ v: EVENT_VERSION, ...event });
}

export function decodeEvent(body: string): Recorded {
  const hint = 'Run "countersign audit" to see what is damaged.';
  let stored: Recorded & { v: number };
  try {
    // Cutting the version off the text saves a copy of each event, which is much of the cost of a long replay.
    if (body.startsWith(CURRENT_PREFIX)) return decodeWithSpellings(`{${body.slice(CURRENT_PREFIX.length)}`);
    stored = decodeWithSpellings(body);
  } catch {
    throw new CountersignError('host', 'An event in the journal is not readable.', { code: 'store_damaged', hint });
  }
  const { v, ...event } = stored;
  if (v <= EVENT_VERSION) return event;
  throw new CountersignError('host', 'The journal holds events from a newer Countersign.', {
    code: 'store_too_new',
    hint: 'Upgrade Countersign.',
  });
}

/**
 * Describes the first place where a stream's events disagree with their hashes or with the recorded head, if there is
 * one.
 */
export function findBreak(stream: string, links: Link[], head: Head): string | undefined {
  let last = EMPTY_HEAD;
  for (const link of links) {
    if (link.seq !== last.seq + 1) return `event ${last.seq + 1} is missing`;
    if (link.hash !== linkAfter(stream, last, link.body).hash) return `event ${link.seq} does not match its hash`;
    last = link;
  }
  if (last.seq !== head.seq) return `it ends at event ${last.seq}, but its head is event ${head.seq}`;
  return last.hash === head.hash ? undefined : 'its last event does not match its head';
}
