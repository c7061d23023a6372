// Runs the tests on SQLite, then those that go through the store again on Postgres. Arguments go to Vitest.
import { spawnSync } from 'node:child_process';
import { newerNode, postgresObstacle } from '../test/support/postgres-needs.mjs';

const args = process.argv.slice(2);
const env = { ...process.env, TEST_SQLITE_NODE: process.execPath };
function vitest(node, config) {
  const words = ['run', '-c', config, ...(args.length > 0 ? ['--passWithNoTests', ...args] : [])];
  return spawnSync(node, ['node_modules/vitest/vitest.mjs', ...words], { stdio: 'inherit', env }).status === 0;
}

const passes = [vitest(process.execPath, 'vitest.config.mjs')];
const obstacle = postgresObstacle();
if (obstacle) {
  console.error(`The tests did not run on Postgres. ${obstacle}`);
  passes.push(!process.env.CI);
} else {
  passes.push(vitest(newerNode, 'vitest.postgres.config.mjs'));
}
process.exitCode = passes.every(Boolean) ? 0 : 1;
