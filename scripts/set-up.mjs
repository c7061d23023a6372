// Installs what is missing and builds, so that `npm start` and `npm test` work on a fresh clone.
// It uses only Node's own modules, since it runs before anything is installed.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const read = (...path) =>
  existsSync(join(root, ...path)) ? JSON.parse(readFileSync(join(root, ...path), 'utf8')) : undefined;

const { dependencies, devDependencies } = read('package.json');
const locked = read('package-lock.json')?.packages ?? {};
const isCurrent = (name) => {
  const installed = read('node_modules', name, 'package.json')?.version;
  return installed !== undefined && installed === (locked[`node_modules/${name}`]?.version ?? installed);
};

// What these print goes to stderr, which keeps stdout for the command that follows.
const run = (file, args, env) =>
  execFileSync(file, args, { cwd: root, stdio: ['ignore', 2, 2], env: { ...process.env, ...env } });

if (!process.env.COUNTERSIGN_INSTALLING) {
  if (!Object.keys({ ...dependencies, ...devDependencies }).every(isCurrent)) {
    console.error('Installing. Where there is no prebuilt SQLite binding, compiling one takes a minute or two.');
    // A global install from git runs `prepare` without the build tools, and with its own flags in the environment.
    const flags = ['--include=dev', '--global=false', '--no-audit', '--no-fund', `--prefix=${root}`];
    run('npm', [existsSync(join(root, 'package-lock.json')) ? 'ci' : 'install', ...flags], {
      COUNTERSIGN_INSTALLING: '1',
    });
  }
  run(process.execPath, ['scripts/build.mjs']);
}
