import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SANDBOX_EXEC, seatbeltProfile, underSeatbelt } from '../../../src/host/sandbox/back-ends/seatbelt.ts';
import type { Confinement } from '../../../src/host/sandbox/confinement.ts';
import { needs } from '../../support/needs.ts';
import { project } from '../../support/project.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { sqliteTest } from '../../support/stores.ts';

const ODD = '/Users/me/a") (allow default) ("\n';

const AGENT: Confinement = {
  of: 'agent',
  network: 'none',
  guarded: ['/Users/me/shop/upgrades', '/Users/me/shop/.countersign'],
  mounts: [
    { path: '/usr', as: 'read-only' },
    { path: ODD, as: 'writable' },
    { path: '/Users/me/shop', as: 'writable' },
    { path: '/Users/me/shop/.env', as: 'unreadable' },
    { path: '/Users/me/shop/.git/hooks', as: 'read-only' },
    { path: '/Users/me/shop/.countersign', as: 'empty' },
    { path: '/Users/me/shop/.countersign/out', as: 'writable' },
    { path: '/Users/me/shop/rows.csv', as: 'read-only', from: '/masked/rows.csv' },
    { path: '/Users/me/shop/.git', as: 'fixed' },
  ],
};

/** Applies the rules that name a parameter as Seatbelt is documented to: the last that matches wins. */
function allows(confinement: Confinement, operation: string, path: string) {
  const { text, parameters } = seatbeltProfile(confinement);
  const rules = [...text.matchAll(/^\((allow|deny) (file-[\w*-]+) \((subpath|literal) \(param "(\w+)"\)\)\)$/gm)];
  const last = rules.findLast(
    ([, , named, filter, name]) =>
      operation.startsWith(named.replace('*', '')) &&
      (path === parameters[name] || (filter === 'subpath' && path.startsWith(`${parameters[name]}/`))),
  );
  return last ? last[1] === 'allow' : text.includes('\n(allow default)');
}

test.for([
  ['/usr/bin/git', true, false],
  ['/Users/me/.ssh/id_ed25519', false, false],
  ['/Users/me/shop/a.txt', true, true],
  ['/Users/me/shop/.env', false, false],
  ['/Users/me/shop/.git/index', true, true],
  ['/Users/me/shop/.git/hooks/pre-push', true, false],
  ['/Users/me/shop/upgrades/missing.yaml', true, false],
  ['/Users/me/shop/.countersign/store', false, false],
  ['/Users/me/shop/.countersign/out/a.txt', true, true],
  ['/Users/me/shop/rows.csv', false, false],
  [`${ODD}/a.txt`, true, true],
] as const)("an agent's profile for %j", ([path, read, write]) => {
  expect([allows(AGENT, 'file-read-data', path), allows(AGENT, 'file-write-data', path)]).toEqual([read, write]);
});

test('no path is in the text of a profile, and what is guarded cannot be renamed', () => {
  const { text } = seatbeltProfile(AGENT);
  const code = text.replace(/^;.*|"[^"]*"/gm, '');

  expect(text).not.toContain('/Users');
  expect(code.split('(').length).toBe(code.split(')').length);
  expect(allows(AGENT, 'file-write-unlink', '/Users/me/shop/.git')).toBe(false);
  expect(allows({ ...AGENT, of: 'script' }, 'file-write-data', '/Users/me/notes')).toBe(true);
  expect(allows({ ...AGENT, of: 'script' }, 'file-read-data', '/Users/me/shop/.env')).toBe(false);
});

test('behind a list a profile allows only its local ports', () => {
  const remotes = (network: Confinement['network']) =>
    seatbeltProfile({ ...AGENT, network }).text.match(/(?<=remote ip ")[^"]+/g);

  expect(remotes('none')).toBe(null);
  expect(remotes({ hosts: ['example.com'], services: ['127.0.0.1:4000'] })).toEqual(['localhost:4000']);
  expect(remotes('open')).toEqual(['*:*']);
});

test('sandbox-exec is given each path as it is, and a temporary folder that is removed afterwards', () => {
  const p = project({ 'stand-in': '#!/bin/sh\nprintf "%s\\0" "$TMPDIR" "$@"; exit 3' });
  const [shell, ...args] = underSeatbelt(AGENT).map((word) => (word === SANDBOX_EXEC ? p.path('stand-in') : word));

  const { stdout, status } = spawnSync(shell, [...args, 'step'], {
    encoding: 'utf8',
    env: { ...p.env, TMPDIR: p.root },
  });

  const [temporary, ...given] = stdout.split('\0');
  expect(given).toEqual(
    expect.arrayContaining([`TEMPORARY=${temporary}`, expect.stringMatching(/^PATH_\d+=\/Users\/me\/a"\) /), 'step']),
  );
  expect([status, temporary.startsWith(`${p.root}/`), existsSync(temporary)]).toEqual([3, true, false]);
});

sqliteTest('doctor proves that the sandbox confines, and finds out one that does not', async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const p = project({ 'countersign.yaml': {} });
  const check = async () => (await p.json('doctor')).checks.find(({ name }) => name === 'sandbox');
  expect(await check()).toMatchObject({ status: 'ok', message: expect.stringContaining('bubblewrap') });

  p.write({ '../bin/bwrap': '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"' });
  p.env.PATH = `${p.path('../bin')}:${p.env.PATH}`;

  const { status, message } = await check();
  expect(status).toBe('error');
  for (const fault of ['read a hidden file', 'write in a read-only folder', 'connect with no network'])
    expect(message).toContain(`could ${fault}`);
});
