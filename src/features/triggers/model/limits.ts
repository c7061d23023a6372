/** `docs/limits.md` lists these, and a test checks it against them. */
export const TRIGGER_LIMITS = {
  queuedSlots: 100,
} as const;
