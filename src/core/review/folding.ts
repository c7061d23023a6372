import type { Section } from './split-diff.ts';

const LARGE_LINES = 500;
const LARGE_BYTES = 64 * 1024;

const GENERATED = [
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|packages\.lock\.json|go\.sum|Package\.resolved)$/,
  /\.(lock|lockb|lockfile|snap|min\.(js|css)|(js|css)\.map|pb\.go|generated\.\w+)$|_pb2\.py$/,
  /(^|\/)(node_modules|__generated__)\//,
];

export type FoldReason = 'generated' | 'large';

/** Why a file's diff starts folded. Only its name and size count, since a step could write any attribute or marker. */
export function whyFolded({ path, added, removed, bytes }: Section): FoldReason | null {
  if (GENERATED.some((pattern) => pattern.test(path))) return 'generated';
  return added + removed > LARGE_LINES || bytes.length > LARGE_BYTES ? 'large' : null;
}

/** Divides `total` among items of these sizes. Each gets an equal share, and what a small one leaves goes to the rest. */
export function fairShares(sizes: number[], total: number): number[] {
  const shares = sizes.map(() => 0);
  let left = total;
  for (const [served, [index, size]] of [...sizes.entries()].sort(([, a], [, b]) => a - b).entries()) {
    const share = Math.min(size, Math.floor(left / (sizes.length - served)));
    shares[index] = share;
    left -= share;
  }
  return shares;
}
