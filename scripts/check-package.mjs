// Installs Countersign locally and globally outside the checkout, and uses both as a user would.
//
//   node scripts/check-package.mjs [--binding FILE] [TARBALL | GIT_URL]
//
// With no argument it packs this checkout. It checks the Node that runs it, with that Node's npm. Root installs, and
// then uses the result as `nobody`; any other user does both.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const NOBODY = 65534;
const BINDING = 'build/Release/better_sqlite3.node';

const root = fileURLToPath(new URL('..', import.meta.url));
const { values, positionals } = parseArgs({ options: { binding: { type: 'string' } }, allowPositionals: true });
const scratch = fs.mkdtempSync(join(tmpdir(), 'countersign-package-'));
process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
fs.chmodSync(scratch, 0o777);

const nodeFolder = dirname(process.execPath);
const prebuilds = join(scratch, 'prebuilds');
const npmEnv = {
  ...process.env,
  PATH: nodeFolder + delimiter + process.env.PATH,
  npm_config_better_sqlite3_local_prebuilds: prebuilds,
};
const npm = (cwd, ...args) =>
  execFileSync('npm', [...args, '--loglevel=error', '--no-audit', '--no-fund'], { cwd, env: npmEnv, encoding: 'utf8' });
const asUser = {
  cwd: scratch,
  env: { PATH: `${nodeFolder}:/usr/bin:/bin`, HOME: scratch, TMPDIR: scratch },
  encoding: 'utf8',
  ...(process.getuid() === 0 && { uid: NOBODY, gid: NOBODY }),
};

/** Hands a built SQLite binding to its install script as a prebuilt one, which saves compiling it at each install. */
function offerBinding(path) {
  if (spawnSync(process.execPath, ['-e', 'require(process.argv[1])', path]).status !== 0) {
    console.error(`${path} does not load in this Node, so each install gets its own. --binding FILE saves that.`);
    return;
  }
  const { packages } = JSON.parse(fs.readFileSync(join(root, 'package-lock.json'), 'utf8'));
  const { version } = packages['node_modules/better-sqlite3'];
  const archive = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  fs.cpSync(path, join(prebuilds, BINDING));
  execFileSync('tar', ['-czf', archive, BINDING], { cwd: prebuilds });
}

async function use(program, modules) {
  const run = (...args) => spawnSync(program, [...args, '--json'], asUser);
  assert.ok(!fs.existsSync(join(modules, 'pg')), 'the Postgres libraries are optional');
  for (const file of ['THIRD-PARTY-LICENSES.txt', 'sbom.cdx.json', 'programs/model.cjs.map'])
    assert.ok(fs.existsSync(join(fs.realpathSync(program), '../../dist', file)), `the package should have ${file}`);

  const demo = run('demo');
  assert.equal(demo.status, 0, demo.stderr);
  const { project } = JSON.parse(demo.stdout);
  assert.equal(run('-C', project, 'audit').status, 0);
  await openConsole(program, project);

  fs.rmSync(join(modules, 'better-sqlite3', BINDING));
  assert.match(run('demo').stderr, /npm rebuild better-sqlite3/, 'with no binding it should say how to build one');
}

async function openConsole(program, project) {
  const server = spawn(program, ['-C', project, 'serve', '--port', '0', '--json'], asUser);
  const exited = once(server, 'exit');
  try {
    const link = await Promise.race([once(server.stdout, 'data'), exited.then(() => ['{}'])]);
    const { url } = await json(link);
    assert.ok(url, 'serve should print its link');
    const [cookie] = (await fetch(url, { redirect: 'manual' })).headers.get('set-cookie').split(';');
    const get = (path) => fetch(new URL(path, url), { headers: { cookie } });
    const page = await (await get('/')).text();
    const script = await get(/<script[^>]* src="([^"]+)"/.exec(page)[1]);
    assert.match(script.headers.get('content-type'), /javascript/);
    assert.equal((await (await get('/api/status')).json()).decisions.length, 1);
  } finally {
    server.kill();
    await exited;
  }
}

offerBinding(resolve(values.binding ?? join(root, 'node_modules/better-sqlite3', BINDING)));
const pack = () => join(scratch, npm(root, 'pack', '--pack-destination', scratch).trim().split('\n').at(-1));
const [given = pack()] = positionals;
const isGit = given.startsWith('git+');
const source = isGit ? given : resolve(given);

const [local, global] = ['local', 'global'].map((name) => join(scratch, name));
fs.mkdirSync(local);
fs.writeFileSync(join(local, 'package.json'), '{}');
npm(local, 'install', source);
await use(join(local, 'node_modules/.bin/countersign'), join(local, 'node_modules'));

// Without --install-links, npm links a global install from git to a clone that it then removes.
npm(scratch, 'install', '--global', `--prefix=${global}`, ...(isGit ? ['--install-links'] : []), source);
await use(join(global, 'bin/countersign'), join(global, 'lib/node_modules/countersign/node_modules'));

console.log(`${isGit ? 'The git URL' : 'The tarball'} works on Node ${process.versions.node}, locally and globally.`);
