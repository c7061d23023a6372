// Installs what is missing and builds, so that `npm start` and `npm test` work on a fresh clone.
// It uses only Node's own modules, since it runs before anything is installed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const BINDING = 'node_modules/better-sqlite3/build/Release/better_sqlite3.node';
const PROGRESS_EVERY_MS = process.stderr.isTTY ? 1000 : 10_000;

const root = fileURLToPath(new URL('..', import.meta.url));
const exists = (...path) => existsSync(join(root, ...path));
const read = (...path) => (exists(...path) ? JSON.parse(readFileSync(join(root, ...path), 'utf8')) : undefined);

function areLibrariesCurrent() {
  const { dependencies, devDependencies } = read('package.json');
  const locked = read('package-lock.json').packages;
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const installed = read('node_modules', name, 'package.json')?.version;
    return installed !== undefined && installed === locked[`node_modules/${name}`]?.version;
  });
}

/** Runs a program and shows a growing row of dots on stderr. What the program prints is shown only if it fails. */
async function step(title, program, args) {
  const started = Date.now();
  process.stderr.write(`${title} `);
  const dots = setInterval(() => process.stderr.write('.'), PROGRESS_EVERY_MS);
  const child = spawn(program, args, { cwd: root, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = [];
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => output.push(chunk));
  const [code] = await once(child, 'close');
  clearInterval(dots);
  if (code !== 0) {
    console.error(` failed.\n\n${Buffer.concat(output)}`);
    process.exit(1);
  }
  console.error(` done in ${Math.ceil((Date.now() - started) / 1000)} s`);
}

// A global install from git runs `prepare` without the build tools, and with its own flags in the environment.
const npm = (title, ...args) => step(title, 'npm', [...args, '--global=false', `--prefix=${root}`]);

const mustInstall = !areLibrariesCurrent();
// On Node 20, npm warns that pg-boss needs Node 22. That is no fault: only a Postgres store loads it, after checking
// the version of Node, and the tests need it here to run on Postgres with a newer one.
if (mustInstall) await npm('Installing the libraries', 'ci', '--include=dev', '--ignore-scripts', '--no-audit');

// Packing needs no binding, and someone who installed with --ignore-scripts may be compiling it already.
const needsBinding = mustInstall || process.env.npm_lifecycle_event !== 'prepare';
if (needsBinding && !exists(BINDING))
  await npm('Setting up SQLite, which takes about two minutes if it must be compiled', 'rebuild', 'better-sqlite3');

await step('Building Countersign', process.execPath, ['scripts/build.mjs']);
