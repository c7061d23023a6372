import type { Event } from '../../core/journal/events.ts';
import { maskEvent } from '../../core/journal/masked-event.ts';
import { decodeWithSpellings, encodeWithSpellings } from '../../core/json/spelling.ts';
import type { Masker } from '../../core/masking/mask.ts';
import type { Original } from '../../core/runs/evidence.ts';
import type { EvidenceRef } from '../../core/runs/run-events.ts';
import { newId } from '../ids.ts';
import type { Evidence } from './evidence.ts';
import { encrypt, newKey, ORIGINALS_FOLDER } from './originals.ts';

/** An event of a run as the journal is to have it: masked, and naming a file that has the fields as they really are. */
export async function maskForJournal<E extends Event>(
  evidence: Evidence,
  run: string,
  event: E,
  masker: () => Masker,
): Promise<E> {
  const masked = maskEvent(event, masker);
  if (masked === event) return event;
  const changed = Object.entries(event).filter(([field, value]) => masked[field as keyof E] !== value);
  const key = newKey();
  const content = encrypt(Buffer.from(encodeWithSpellings(Object.fromEntries(changed))), key);
  const file = (await evidence.put(`${run}/${ORIGINALS_FOLDER}/${newId('event')}.enc`, [content])) as EvidenceRef;
  return { ...masked, unmasked: { ...file, key } };
}

/** An event with its real values, for the engine to compute with. Nothing that is shown may come from this. */
export function unmask<E extends object>(evidence: Evidence, event: E & { unmasked?: Original | undefined }): E {
  if (!event.unmasked) return event;
  return { ...event, ...decodeWithSpellings<Partial<E>>(evidence.readOriginal(event.unmasked).toString()) };
}
