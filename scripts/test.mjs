// Runs the tests on SQLite, then those that go through the store again on Postgres. Arguments go to Vitest.
import { spawnSync } from 'node:child_process';
import { newerNode, postgresObstacle } from '../test/support/postgres-needs.mjs';

const args = process.argv.slice(2);
const run = (node, words) =>
  spawnSync(node, words, { stdio: 'inherit', env: { ...process.env, TEST_SQLITE_NODE: process.execPath } }).status ===
  0;
const vitest = (node, config) =>
  run(node, [
    'node_modules/vitest/vitest.mjs',
    'run',
    '-c',
    config,
    ...(args.length > 0 ? ['--passWithNoTests', ...args] : []),
  ]);

const passes = [vitest(process.execPath, 'vitest.config.mjs')];
const obstacle = postgresObstacle();
if (obstacle) {
  console.error(`The tests did not run on Postgres. ${obstacle}`);
  passes.push(!process.env.CI);
} else {
  // Bytecode for that Node shortens every command that the tests start.
  spawnSync(newerNode, ['scripts/warm-up.cjs']);
  passes.push(vitest(newerNode, 'vitest.postgres.config.mjs'));
}
process.exitCode = passes.every(Boolean) ? 0 : 1;
