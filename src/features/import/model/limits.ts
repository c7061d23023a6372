/** `docs/reference/limits.md` lists these, and a test checks it against them. */
export const IMPORT_LIMITS = {
  crontabLines: 5000,
  crontabLineBytes: 16 * 1024,
} as const;
