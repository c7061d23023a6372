import { expect, test } from 'vitest';
import { sandboxed } from '../../../src/host/sandbox/back-ends/bubblewrap.ts';
import { countMounts, fitClosedPaths, MAX_MOUNTS } from '../../../src/host/sandbox/layout/mount-limit.ts';
import { arrangeMounts } from '../../../src/host/sandbox/layout/mounts.ts';
import { project } from '../../support/project.ts';

const BUBBLEWRAP_ARGUMENTS = 9000;

test.for([
  [1000, 0, 1000],
  [0, 500, 500],
  [0, 501, 1],
  [700, 700, 1],
])('%i closed files and %i closed folders are covered by %i paths that fit a sandbox', ([files, folders, count]) => {
  const p = project();
  const paths = Array.from({ length: files + folders }, (_, index) => p.path('items', String(index)));
  p.write(Object.fromEntries(paths.map((path, index) => [index < files ? path : `${path}/draft`, ''])));

  const closed = fitClosedPaths(paths);

  expect(closed).toHaveLength(count);
  expect(paths.filter((path) => !closed.some((cover) => `${path}/`.startsWith(`${cover}/`)))).toEqual([]);
  const mounts = arrangeMounts('script', { closed }).filter(({ as }) => as !== 'fixed');
  const argumentsFor = (some) => sandboxed({ of: 'script', network: 'open', mounts: some }, p.root).length;
  const room = MAX_MOUNTS - countMounts(mounts);
  expect(room).toBeGreaterThanOrEqual(500);
  expect(argumentsFor(mounts) + 3 * room).toBeLessThan(BUBBLEWRAP_ARGUMENTS);
});
