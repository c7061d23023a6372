// Runs every test on SQLite and, at the same time, those that depend on the store on Postgres. Arguments go to Vitest.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { newerNode, postgresObstacle } from '../test/support/postgres-needs.mjs';

const args = process.argv.slice(2);
const isWholeSuite = args.length === 0;
const env = { ...process.env, TEST_SQLITE_NODE: process.execPath, ...(isWholeSuite && { TEST_WHOLE_SUITE: '1' }) };

function startVitest(node, config, stdio) {
  const words = ['run', '-c', config, ...(isWholeSuite ? [] : ['--passWithNoTests', ...args])];
  return spawn(node, ['node_modules/vitest/vitest.mjs', ...words], { stdio, env });
}

async function hasPassed(child) {
  const [code] = await once(child, 'close');
  return code === 0;
}

/** The output is kept until the other pass has ended, so that the two reports are not mixed. */
async function runOnPostgres() {
  const obstacle = postgresObstacle();
  if (obstacle) return [!process.env.CI, '', `The tests did not run on Postgres. ${obstacle}\n`];
  const child = startVitest(newerNode, 'vitest.postgres.config.mjs', ['ignore', 'pipe', 'pipe']);
  return Promise.all([hasPassed(child), buffer(child.stdout), buffer(child.stderr)]);
}

const [passedOnSqlite, [passedOnPostgres, stdout, stderr]] = await Promise.all([
  hasPassed(startVitest(process.execPath, 'vitest.config.mjs', 'inherit')),
  runOnPostgres(),
]);
console.log('On Postgres:');
process.stdout.write(stdout);
process.stderr.write(stderr);
process.exitCode = passedOnSqlite && passedOnPostgres ? 0 : 1;
