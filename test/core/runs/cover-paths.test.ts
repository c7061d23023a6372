import fc from 'fast-check';
import { expect, test } from 'vitest';
import { coverPaths } from '../../../src/core/runs/cover-paths.ts';

test('every path is covered, within the limit', () => {
  const path = fc.array(fc.constantFrom('a', 'ab', 'b', 'c'), { minLength: 1, maxLength: 4 });
  const paths = fc.array(
    path.map((names) => `/top/${names.join('/')}`),
    { maxLength: 60, size: 'max' },
  );
  fc.assert(
    fc.property(paths, fc.integer({ min: 1, max: 30 }), (given, limit) => {
      const covering = coverPaths(given, limit);
      expect(covering.length).toBeLessThanOrEqual(limit);
      expect(covering).not.toContain('/');
      expect(given.filter((one) => !covering.some((place) => `${one}/`.startsWith(`${place}/`)))).toEqual([]);
    }),
    { seed: 1 },
  );
});

test('only the crowded folder takes the place of its files', () => {
  const packages = Array.from({ length: 20 }, (_, index) => `/repo/node_modules/${index}/index.js`);

  expect(coverPaths([...packages, '/repo/src/a.js'], 8)).toEqual(['/repo/src/a.js', '/repo/node_modules']);
});
