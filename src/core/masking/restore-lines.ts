import type { Masker } from './mask.ts';
import { MASK } from './stream.ts';

/**
 * Puts the secrets of `real` back into an edited copy of its masked form. A secret returns only to a line that is
 * unchanged, so that an edit cannot move it into another sentence or address. Undefined if a mask is left anywhere
 * else, or if it is unclear which secret a line had.
 */
export function restoreLines(edited: string, real: string, masker: Masker): string | undefined {
  const realLines = new Map<string, string[]>();
  for (const line of real.split('\n')) {
    const shown = masker.text(line);
    if (shown !== line) realLines.set(shown, [...(realLines.get(shown) ?? []), line]);
  }
  const lines = edited.split('\n');
  for (const [shown, originals] of realLines) {
    const places = lines.flatMap((line, place) => (line === shown ? place : []));
    const isUnclear = places.length > 0 && places.length !== originals.length && new Set(originals).size > 1;
    if (isUnclear || places.length > originals.length) return undefined;
    for (const [order, place] of places.entries()) lines[place] = originals[order] as string;
  }
  const restored = lines.join('\n');
  // Asterisks that the real text has too, as Markdown may, are not masks.
  return restored.split(MASK).length > real.split(MASK).length ? undefined : restored;
}
