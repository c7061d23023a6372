import { mkdirSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { inLinuxMounts, inMacMounts } from '../../../src/host/disk/network-folder.ts';
import { workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';

/** Makes the project's own folder look like NFS, and nothing outside it. */
const ON_NFS = `
const fs = require('node:fs');
const { statfsSync } = fs;
fs.statfsSync = (path) => ({ ...statfsSync(path), ...(fs.realpathSync(path).includes('/project') && { type: 0x6969 }) });`;

sqliteTest('SQLite is refused on a network folder, and a link to a local one is a way out', async (context) => {
  if (process.platform !== 'linux') context.skip('The number of NFS is that of Linux.');
  const p = workflow({ steps: [mark('one')] }, { '../nfs.cjs': ON_NFS });
  p.env.NODE_OPTIONS = `--require ${p.path('../nfs.cjs')}`;

  const { error } = await p.json('run', 'main');
  expect(error).toMatchObject({ code: 'store_on_network', message: expect.stringContaining('NFS') });
  expect(p.exists('.countersign')).toBe(false);
  expect((await p.json('doctor')).checks).toContainEqual(expect.objectContaining({ name: 'store', hint: error.hint }));

  mkdirSync(p.path('../local'));
  symlinkSync(p.path('../local'), p.path('.countersign'));
  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded' });
});

sqliteTest.for([
  ['me@nas:/srv /my\\040work fuse.sshfs rw 0 0', 'fuse.sshfs'],
  ['https://dav.example/me /my\\040work fuse rw 0 0', 'fuse'],
  ['C:\\134 /my\\040work 9p rw,aname=drvfs;path=C:\\;uid=1000,trans=fd,rfd=6,wfd=6 0 0', '9p'],
  ['share /my\\040work virtiofs rw 0 0', 'virtiofs'],
  ['none /my\\040work 9p rw,trans=fd,rfdno=5,wfdno=5,aname=/,dcache=1000 0 0', undefined],
  ['/home/me/.vault /my\\040work fuse.gocryptfs rw 0 0', undefined],
  ['/dev/sdb1 /my\\040work fuseblk rw 0 0', undefined],
  ['me@nas:/srv /my fuse.sshfs rw 0 0', undefined],
  ['me@nas:/srv /my\\040work fuse.sshfs rw 0 0\npool /my\\040work/ops fuse.mergerfs rw 0 0', undefined],
])('the Linux mount %s is remote as %s', ([mounts, type]) => {
  expect(inLinuxMounts(`kata / virtiofs rw 0 0\n${mounts}\n`, '/my work/ops')).toBe(type);
});

sqliteTest.for([
  ['//me@nas/share on /Volumes/my work (smbfs, nodev, nosuid, mounted by me)', 'smbfs'],
  ['me@nas:/srv on /Volumes/my work (macfuse, nodev, synchronous)', 'macfuse'],
  ['/dev/disk4s1 on /Volumes/my work (exfat, local, nodev)', undefined],
])('the macOS mount %s is remote as %s', ([mount, type]) => {
  expect(inMacMounts(`/dev/disk3s1 on / (apfs, sealed, local)\n${mount}\n`, '/Volumes/my work/ops')).toBe(type);
});
