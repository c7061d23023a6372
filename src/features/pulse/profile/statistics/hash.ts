export const HASH_SEED = 0x811c9dc5;

/** Adds one character or byte to an FNV-1a hash. A cryptographic hash would be too slow to take of every cell. */
export function hashStep(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x01000193);
}

/** Spreads a hash evenly over 32 bits, which FNV alone does not do for short keys. */
export function finishHash(hash: number): number {
  const once = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}

export function hashText(text: string): number {
  let hash = HASH_SEED;
  for (let index = 0; index < text.length; index++) hash = hashStep(hash, text.charCodeAt(index));
  return finishHash(hash);
}

/** A hash of 20 bits. It can tell that a cell has changed, and is too short to tell what the cell held. */
export function shortHash(text: string): string {
  return (hashText(text) >>> 12).toString(32);
}
