import { expect, test } from 'vitest';
import { describeSpace, diskLevel } from '../../../src/host/disk/disk-space.ts';
import { workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';
import { receiver, settings } from './support.ts';

const GB = 1024 ** 3;

/** A disk of 100 MB, of which as many are free as the file `free` says. */
const FAKE_DISK = `
const fs = require('node:fs');
const { statfsSync } = fs;
fs.statfsSync = (path) => {
  const free = Number(fs.readFileSync(__dirname + '/free', 'utf8'));
  return { ...statfsSync(path), bsize: 1024 ** 2, blocks: 100, bfree: free, bavail: free };
};`;

test('a disk that runs low is told of once, again when it is nearly full, and when it has room', async () => {
  const hook = await receiver();
  const p = workflow({ steps: [mark('one')] }, { ...settings([{ webhook: hook.url }]), '../disk.cjs': FAKE_DISK });
  p.env.NODE_OPTIONS = `--require ${p.path('../disk.cjs')}`;
  const toldAfterRunWith = async (free: number) => {
    await p.write({ '../free': String(free) }).cli('run', 'main');
    return hook.taken.length;
  };

  const told = [];
  for (const free of [50, 14, 16, 13, 2, 10]) told.push(await toldAfterRunWith(free));
  expect(told).toEqual([0, 1, 1, 1, 2, 2]);
  expect((await p.cli('status')).stdout).toContain('The disk has 10 MB free of 100 MB');

  p.write({ '../free': '50' }).start('worker');
  await hook.took(3);
  expect(hook.types()).toEqual(['disk.low', 'disk.low', 'disk.recovered']);
});

sqliteTest('a large disk is not low while it has plenty, and inodes count where there is a limit to them', () => {
  const space = (free: number, files = { free: 0, total: 0 }) => ({
    bytes: { free: free * GB, total: 2000 * GB },
    files,
  });
  const outOfInodes = space(1000, { free: 5000, total: 100_000 });

  expect([space(100), space(9), outOfInodes].map(diskLevel)).toEqual(['ok', 'low', 'low']);
  expect(describeSpace(outOfInodes)).toMatch(/room for only 5,?000 more files/);
});
