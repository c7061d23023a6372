// Runs every test on SQLite and, at the same time, those that depend on the store on Postgres. Arguments go to Vitest.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { newerNode, postgresObstacle } from '../test/support/postgres-needs.mjs';

const args = process.argv.slice(2);
const isWholeSuite = args.length === 0;
const folder = mkdtempSync(join(tmpdir(), 'countersign-failures-'));
const env = {
  ...process.env,
  TEST_SQLITE_NODE: process.execPath,
  TEST_FAILURES: join(folder, 'list'),
  ...(isWholeSuite && { TEST_WHOLE_SUITE: '1' }),
};

function startVitest(node, config, stdio) {
  const reporters = ['--reporter=default', '--reporter=./test/support/failure-list.mjs'];
  const words = ['run', '-c', config, ...reporters, ...(isWholeSuite ? [] : ['--passWithNoTests', ...args])];
  return spawn(node, ['node_modules/vitest/vitest.mjs', ...words], { stdio, env });
}

async function verdictOf(child) {
  const [code] = await once(child, 'close');
  return code === 0 ? 'passed' : 'failed';
}

/** The output is kept until the other pass has ended, so that the two reports are not mixed. */
async function runOnPostgres() {
  const obstacle = postgresObstacle();
  if (obstacle) return [process.env.CI ? 'failed' : 'not run', '', `The tests did not run on Postgres. ${obstacle}\n`];
  const child = startVitest(newerNode, 'vitest.postgres.config.mjs', ['ignore', 'pipe', 'pipe']);
  return Promise.all([verdictOf(child), buffer(child.stdout), buffer(child.stderr)]);
}

writeFileSync(env.TEST_FAILURES, '');
const [onSqlite, [onPostgres, stdout, stderr]] = await Promise.all([
  verdictOf(startVitest(process.execPath, 'vitest.config.mjs', 'inherit')),
  runOnPostgres(),
]);
console.log('On Postgres:');
process.stdout.write(stdout);
process.stdout.write(stderr);
// The reports run to thousands of lines, and the end is what a reader sees first.
console.log(`\n${readFileSync(env.TEST_FAILURES, 'utf8')}`);
console.log(`SQLite: ${onSqlite}. Postgres: ${onPostgres}.`);
rmSync(folder, { recursive: true });
process.exitCode = [onSqlite, onPostgres].includes('failed') ? 1 : 0;
