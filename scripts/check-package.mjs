// Packs Countersign, installs the tarball locally and globally outside the checkout, and uses both as a user would.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const NOBODY = 65534;
const BINDING = 'better-sqlite3/build/Release/better_sqlite3.node';

const root = fileURLToPath(new URL('..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'countersign-package-'));
process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));
chmodSync(scratch, 0o777);

const npm = (cwd, ...args) => execFileSync('npm', [...args, '--loglevel=error'], { cwd, encoding: 'utf8' });
const asUser = {
  cwd: scratch,
  env: { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: scratch, TMPDIR: scratch },
  encoding: 'utf8',
  ...(process.getuid() === 0 && { uid: NOBODY, gid: NOBODY }),
};

async function use(program, modules) {
  const run = (...args) => spawnSync(program, [...args, '--json'], asUser);
  assert.match(run('demo').stderr, /npm rebuild better-sqlite3/, 'with no binding it should say how to build one');
  assert.ok(!existsSync(join(modules, 'pg')), 'the Postgres libraries are optional');
  // The checkout's binding stands in for the minutes that compiling another would take.
  cpSync(join(root, 'node_modules', BINDING), join(modules, BINDING));

  const demo = run('demo');
  assert.equal(demo.status, 0, demo.stderr);
  const { project } = JSON.parse(demo.stdout);
  assert.equal(run('-C', project, 'audit').status, 0);

  const server = spawn(program, ['-C', project, 'serve', '--port', '0', '--json'], asUser);
  try {
    const { url } = await json(await once(server.stdout, 'data'));
    const [cookie] = (await fetch(url, { redirect: 'manual' })).headers.get('set-cookie').split(';');
    const get = (path) => fetch(new URL(path, url), { headers: { cookie } });
    const page = await (await get('/')).text();
    const script = await get(/<script[^>]* src="([^"]+)"/.exec(page)[1]);
    assert.match(script.headers.get('content-type'), /javascript/);
  } finally {
    server.kill();
    await once(server, 'exit');
  }
}

const tarball = join(scratch, npm(root, 'pack', '--pack-destination', scratch).trim().split('\n').at(-1));
const [local, global] = ['local', 'global'].map((name) => join(scratch, name));
mkdirSync(local);
writeFileSync(join(local, 'package.json'), '{}');
npm(local, 'install', '--ignore-scripts', '--no-audit', '--no-fund', tarball);
npm(scratch, 'install', '--ignore-scripts', '--no-audit', '--no-fund', '--global', `--prefix=${global}`, tarball);

await use(join(local, 'node_modules/.bin/countersign'), join(local, 'node_modules'));
await use(join(global, 'bin/countersign'), join(global, 'lib/node_modules/countersign/node_modules'));
console.log('The tarball works, installed locally and globally.');
