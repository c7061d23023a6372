/** `docs/reference/limits.md` lists these, and a test checks it against them. */
export const UPGRADE_LIMITS = {
  unnamedStateFiles: 10_000,
  unnamedStateBytes: 512 * 1024 * 1024,
} as const;
