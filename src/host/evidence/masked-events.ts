import type { Event } from '../../core/journal/events.ts';
import { maskEvent } from '../../core/journal/masked-event.ts';
import { decodeWithSpellings, encodeWithSpellings } from '../../core/json/spelling.ts';
import type { Masker } from '../../core/masking/mask.ts';
import type { Original } from '../../core/runs/evidence.ts';
import type { EvidenceRef } from '../../core/runs/run-events.ts';
import { newId } from '../ids.ts';
import type { Evidence } from './evidence.ts';
import { encrypt, newKey, ORIGINALS_FOLDER } from './originals.ts';

/**
 * Masks a run's event for the journal. The real values of the masked fields go to an encrypted file, which the event
 * refers to.
 */
export async function maskForJournal<E extends Event>(
  evidence: Evidence,
  run: string,
  event: E,
  masker: () => Masker,
): Promise<E> {
  const masked = maskEvent(event, masker);
  if (masked === event) return event;
  const changed = Object.entries(event).filter(([field, value]) => masked[field as keyof E] !== value);
  return { ...masked, unmasked: await putOriginal(evidence, run, encodeWithSpellings(Object.fromEntries(changed))) };
}

/** Stores, encrypted, the real form of something that a run stores masked. */
export async function putOriginal(evidence: Evidence, run: string, text: string): Promise<Original> {
  const key = newKey();
  const path = `${run}/${ORIGINALS_FOLDER}/${newId('event')}.enc`;
  return { ...((await evidence.put(path, [encrypt(Buffer.from(text), key)])) as EvidenceRef), key };
}

/** Restores an event's real values, for the engine to compute with. Never show the result to anyone. */
export function unmask<E extends object>(evidence: Evidence, event: E & { unmasked?: Original | undefined }): E {
  if (!event.unmasked) return event;
  return { ...event, ...decodeWithSpellings<Partial<E>>(evidence.readOriginal(event.unmasked).toString()) };
}
