// Runs the built command line once, then saves the bytecode that V8 made for it and the schemas that `init` wrote.
const { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { bytecode, load } = require('../dist/launch.cjs');

const dist = join(__dirname, '..', 'dist');
const project = mkdtempSync(join(tmpdir(), 'countersign-build-'));

async function warmUp() {
  const { main } = load('cli');
  if ((await main(['init', project])) !== 0) process.exitCode = 1;
  cpSync(join(project, '.schemas'), join(dist, 'schemas'), { recursive: true });
  writeFileSync(join(project, 'countersign.yaml'), 'sandbox: off\n');
  // This fails where the SQLite binding is not built yet, which costs only some bytecode.
  await main(['-C', project, 'run', 'hello']);
  // A run with a table and JSON to profile, and a baseline to compare them with.
  mkdirSync(join(project, 'workflows', 'feed'));
  writeFileSync(join(project, 'workflows', 'feed', 'feed.csv'), 'name,amount\n"a, b",1\n');
  writeFileSync(
    join(project, 'workflows', 'feed', 'workflow.yaml'),
    `steps:\n  - run: echo '{"a":[1]}' && test -e feed.csv\n`,
  );
  for (const _ of [1, 2]) await main(['-C', project, 'run', 'feed']);
  for (const [name, data] of bytecode()) writeFileSync(join(dist, `${name}.${process.versions.v8}.bytecode`), data);
}

warmUp().finally(() => rmSync(project, { recursive: true, force: true }));
