// Installs the pinned copies of real agents that the tests drive: those that are named, or all four.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { folderOf, isInstalled, PINNED } from '../test/support/pinned-agents.mjs';

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PINNED);
const unknown = names.find((name) => !Object.hasOwn(PINNED, name));
if (unknown) {
  console.error(`There is no agent "${unknown}". Use one of: ${Object.keys(PINNED).join(', ')}.`);
  process.exit(2);
}

for (const name of names) {
  const wanted = `${PINNED[name].package}@${PINNED[name].version}`;
  if (!isInstalled(name)) {
    mkdirSync(folderOf(name), { recursive: true });
    const flags = ['--save-exact', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
    execFileSync('npm', ['install', '--prefix', folderOf(name), ...flags, wanted], { stdio: 'inherit' });
    if (!isInstalled(name)) throw new Error(`${wanted} has no program for this machine.`);
  }
  console.log(`${wanted} is in ${folderOf(name)}`);
}
