/** `docs/reference/limits.md` lists these, and a test checks it against them. */
export const RECEIPT_LIMITS = {
  receiptBytes: 128 * 1024 * 1024,
  passkeyCodeHours: 24,
  passkeyChallengeMinutes: 5,
} as const;
