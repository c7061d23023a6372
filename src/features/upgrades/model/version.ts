export const VERSION_PATTERN = /^v?\d{1,15}([.-]\d{1,15}){0,7}$/;

/** Compares numerically, part by part, so 1.10 is above 1.9 and 2 equals 2.0. NaN if either is not a version. */
export function compareVersions(a: string, b: string): number {
  if (!VERSION_PATTERN.test(a) || !VERSION_PATTERN.test(b)) return Number.NaN;
  const [left = [], right = []] = [a, b].map((version) => version.match(/\d+/g)?.map(Number));
  for (let part = 0; part < Math.max(left.length, right.length); part++) {
    const difference = (left[part] ?? 0) - (right[part] ?? 0);
    if (difference !== 0) return difference;
  }
  return 0;
}

export function isSameVersion(a: string | null, b: string | null): boolean {
  return a === b || (a !== null && b !== null && compareVersions(a, b) === 0);
}
