import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { CLI, median, node, project } from './support.mjs';

const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const WORKFLOWS = Math.ceil(1000 * SCALE);
const RUNS = 100_000 * SCALE;
const LOG_BYTES = Math.round(500 * 1024 * 1024 * SCALE);
const ROUNDS = 31;

/** Each sends as much on the shorter history as on the longer. */
const LISTS = [
  '/api/runs',
  '/api/runs?status=succeeded,failed',
  '/api/runs?status=failed',
  '/api/workflows/w0/runs?limit=1',
  '/api/decisions',
  '/api/decisions?status=decided',
  '/api/workflows',
  '/api/status',
];

export default async function api() {
  return [...(await lists()), await largeLog()];
}

async function lists() {
  const servers = [await serve(withHistory(RUNS)), await serve(withHistory(RUNS / 100))];
  try {
    const results = [];
    for (const path of LISTS) {
      const times = servers.map(() => []);
      for (let round = 0; round < ROUNDS; round++)
        for (const [index, server] of servers.entries()) times[index].push((await server.get(path)).ms);
      const [long, short] = times.map(median);
      results.push({
        name: `GET ${path} with ${RUNS.toLocaleString('en-US')} past runs, against a hundredth of them`,
        figure: `${(long / short).toFixed(2)}× (${long.toFixed(1)} ms against ${short.toFixed(1)} ms)`,
        target: 'at most 2×',
        met: long / short <= 2,
      });
    }
    return results;
  } finally {
    await Promise.all(servers.map(({ stop }) => stop()));
  }
}

async function largeLog() {
  const root = project({
    'workflows/loud/workflow.yaml': { steps: [{ id: 'say', run: `head -c ${LOG_BYTES} <(yes a line)` }] },
  });
  const log = `/api/runs/${JSON.parse(node([CLI, 'run', 'loud', '--json'], root).stdout).id}/logs/stdout?step=say`;
  const server = await serve(root);
  try {
    const ends = [];
    for (let round = 0; round < ROUNDS; round++) ends.push((await server.get(log, { Range: 'bytes=-65536' })).ms);
    const { bytes, ms } = await server.get(log);
    if (bytes !== LOG_BYTES) throw new Error('The server did not send the whole log.');
    const peakMb = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))[1]) / 1024;
    return {
      name: `The server's memory while it sends a log of ${(LOG_BYTES / 2 ** 20).toFixed(0)} MB`,
      figure: `${peakMb.toFixed(0)} MB (the whole in ${(ms / 1000).toFixed(1)} s, its last 64 KB in ${median(ends).toFixed(1)} ms)`,
      target: 'under 150 MB',
      met: peakMb < 150,
    };
  } finally {
    await server.stop();
  }
}

/** One real run with a decision, whose rows are then copied. The copies would fail `audit`, and read like any other. */
function withHistory(runs) {
  const steps = [{ checkpoint: 'Go on?', auto_advance: { option: 'approve', after: '1s' } }];
  const files = Array.from({ length: WORKFLOWS }, (_, n) => [
    `workflows/w${n}/workflow.yaml`,
    { schedule: { cron: '0 7 29 2 *' }, steps },
  ]);
  const root = project(Object.fromEntries(files));
  const { id, decisions } = JSON.parse(node([CLI, 'run', 'w0', '--json'], root).stdout);
  const db = new Sqlite(join(root, '.countersign', 'store', 'countersign.db'));
  const copy = (table, where, changes) => {
    const columns = db.pragma(`table_info(${table})`).map(({ name }) => name);
    const values = columns.map((name) => changes[name] ?? `${table}."${name}"`);
    db.exec(`insert into ${table} select ${values} from copies, ${table} where ${where}`);
  };
  db.exec(`create temp table copies as with recursive counted(n) as (select 1 union all select n + 1 from counted where n < ${runs})
    select n, 'r-' || lower(hex(randomblob(6))) as copy, 'w' || (n % ${WORKFLOWS}) as owned_by from counted`);
  const [stream, isOriginal] = [`'run/' || copy`, `stream = 'run/${id}'`];
  const renamed = (column) =>
    `replace(replace(${column}, '${id}', copy), '${decisions[0].id}', 'd' || substr(copy, 2))`;
  copy('runs', `id = '${id}'`, {
    id: 'copy',
    root: 'copy',
    workflow: 'owned_by',
    position: '-n',
    createdAt: 'createdAt - n * 1000',
  });
  copy('streams', `id = 'run/${id}'`, { id: stream });
  copy('events', isOriginal, { stream, body: renamed('body') });
  copy('decisions', isOriginal, {
    id: renamed('id'),
    stream,
    run: 'copy',
    workflow: 'owned_by',
    openedAt: 'openedAt - n * 1000',
    record: renamed('record'),
  });
  db.close();
  return root;
}

async function serve(cwd) {
  const child = spawn(process.execPath, [CLI, 'serve', '--port', '0', '--json'], {
    cwd,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const { origin, searchParams } = new URL(JSON.parse((await once(child.stdout, 'data'))[0]).url);
  return {
    pid: child.pid,
    stop: () => child.kill() && once(child, 'exit'),
    async get(path, headers = {}) {
      const began = performance.now();
      const response = await fetch(origin + path, {
        headers: { Authorization: `Bearer ${searchParams.get('token')}`, ...headers },
      });
      if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
      let bytes = 0;
      for await (const chunk of response.body) bytes += chunk.length;
      return { bytes, ms: performance.now() - began };
    },
  };
}
