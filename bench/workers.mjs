import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { newerNode, postgresObstacle } from '../test/support/postgres-needs.mjs';
import { psql, startPostgres } from '../test/support/postgres-server.mjs';
import { bundle } from './jobs/bundle.mjs';
import { CLI, project, scaled } from './support.mjs';

const SLEEPERS = { runs: scaled(96), seconds: 2, limit: 4 };
const TIMERS = scaled(100);
const SHORT_RUNS = scaled(300);

/** Workers on one throwaway Postgres with every commit synced, all on this machine. */
export default async function workers() {
  const obstacle = postgresObstacle();
  if (obstacle) return [{ name: 'Workers on Postgres', figure: `not measured. ${obstacle}` }];
  const server = await startPostgres();
  const results = [];
  try {
    for (const measure of [scaling, takeover, timers, ceiling]) results.push(...(await measure(server)));
  } finally {
    server.remove();
  }
  return results;
}

async function scaling(server) {
  const { runs, seconds, limit } = SLEEPERS;
  const times = [];
  for (const size of [1, 4]) {
    await onCluster(server, { size, limit, steps: [{ run: `sleep ${seconds}` }] }, async ({ finish }) => {
      times.push(await finish(runs));
    });
  }
  const [one, four] = times.map((ms) => ms / 1000);
  const name = `${runs} runs of "sleep ${seconds}" on four workers against one, ${limit} at a time each`;
  const figure = `${(one / four).toFixed(2)}× faster (${four.toFixed(1)} s against ${one.toFixed(1)} s)`;
  return [{ name, figure, target: 'at least 3.5×', met: one / four >= 3.5 }];
}

async function takeover(server) {
  const results = [];
  for (const signal of ['SIGKILL', 'SIGSTOP']) {
    await onCluster(server, { size: 2, steps: [{ run: 'sleep 600' }] }, async ({ queue, sql, until, processes }) => {
      await queue(1);
      await until(`select count(*) = 1 from ${events('attempt.started')}`);
      const owner = Number.parseInt(sql('select owner from runs'), 10);
      const began = performance.now();
      processes.find(({ pid }) => pid === owner).kill(signal);
      await until(`select count(*) = 2 from ${events('attempt.started')}`);
      const seconds = (performance.now() - began) / 1000;
      const name = `From ${signal} of a worker to its step running on another`;
      results.push({ name, figure: `${seconds.toFixed(1)} s`, target: 'within 20 s', met: seconds <= 20 });
    });
  }
  return results;
}

function timers(server) {
  const steps = [{ checkpoint: 'Go on?', auto_advance: { option: 'approve', after: '5s' } }];
  return onCluster(server, { size: 3, steps }, async ({ finish, sql }) => {
    await finish(TIMERS);
    const lateness = "(record::json->'answer'->>'at')::bigint - (record::json->>'deadline')::bigint";
    const [least, most] = sql(`select min(${lateness}), max(${lateness}) from decisions`).split('|').map(Number);
    const name = `${TIMERS} soft gates on three workers`;
    return [{ name, figure: `${least} to ${most} ms late`, target: '0 to 1 s', met: least >= 0 && most < 1000 }];
  });
}

function ceiling(server) {
  return onCluster(server, { size: 2, steps: [{ run: 'true' }] }, async ({ finish }) => {
    const rate = (SHORT_RUNS * 1000) / (await finish(SHORT_RUNS));
    return [{ name: 'Runs of one `true` step on two workers', figure: `${rate.toFixed(0)} a second` }];
  });
}

const events = (type) => `events where body::json->>'type' = '${type}'`;
let databases = 0;

async function onCluster(server, { size, limit = 10, steps }, work) {
  const database = `bench${databases++}`;
  psql(server.url(), `create database ${database}`);
  const settings = { store: { secret: 'DATABASE_URL' }, scheduler: { max_runs: limit, drain: '0s' } };
  const cwd = project({ 'countersign.yaml': settings, 'workflows/main/workflow.yaml': { steps } });
  const options = { cwd, env: { ...process.env, DATABASE_URL: server.url(database) } };
  const starter = await bundle('many-runs');
  const sql = (text) => psql(server.url(database), `set search_path = countersign; ${text}`);
  const queue = (count) => promisify(execFile)(newerNode, [starter, count, 'queued'], options);
  const until = async (condition) => {
    while (sql(condition) !== 't') await delay(250);
  };
  /** From the first run's creation to the last one's end, by the journal. */
  const finish = async (count) => {
    await queue(count);
    await until(`select count(*) = ${count} from runs where status = 'succeeded'`);
    return Number(sql('select max("finishedAt") - min("createdAt") from runs'));
  };
  const processes = Array.from({ length: size }, () => spawn(newerNode, [CLI, 'worker'], options));
  const exits = processes.map((child) => once(child, 'exit'));
  try {
    await Promise.all(processes.map(hasStarted));
    return await work({ queue, sql, until, finish, processes });
  } finally {
    for (const child of processes) for (const signal of ['SIGTERM', 'SIGCONT']) child.kill(signal);
    await Promise.all(exits);
  }
}

function hasStarted(child) {
  let log = '';
  return new Promise((resolve, reject) => {
    child.once('exit', () => reject(new Error(log)));
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (text) => {
        log += text;
        if (log.includes('Working in')) resolve();
      });
    }
  });
}
