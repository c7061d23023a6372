import { groupBy } from '../group-by.ts';

/**
 * At most `limit` paths that together contain all of the given absolute paths. A folder takes the place of its files
 * only where they are too many, so a few files beside a large `node_modules` are still listed one by one.
 */
export function coverPaths(paths: string[], limit: number, folder = ''): string[] {
  const unique = [...new Set(paths)];
  if (unique.length <= limit) return unique;
  const byEntry = groupBy(unique, (path) => {
    const end = path.indexOf('/', folder.length + 1);
    return end < 0 ? path : path.slice(0, end);
  });
  if (byEntry.size > limit || byEntry.has(folder)) return [folder || '/'];
  const covering: string[] = [];
  const smallestFirst = [...byEntry].sort(([, a], [, b]) => a.length - b.length);
  for (const [index, [entry, inside]] of smallestFirst.entries()) {
    const share = Math.floor((limit - covering.length) / (smallestFirst.length - index));
    covering.push(...coverPaths(inside, share, entry));
  }
  return covering;
}
