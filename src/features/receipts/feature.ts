import type { Feature } from '../../runtime/feature/feature.ts';

/** Signed statements of who approved which bytes, which anyone with the project's public key can check. */
export const receipts: Feature = {
  upkeep: {
    keyFiles: async (project) => [(await import('./signing-key.ts')).ensureKeyFile(project)],
  },
};
