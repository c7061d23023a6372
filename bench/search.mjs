import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { CLI, median, node, project, scaled } from './support.mjs';

const RUNS = scaled(100_000);
const TARGET_MS = 500;
const SEARCHES = { 'every run has': 'order', 'one run has': `order-${RUNS >> 1}-`, 'no run has': 'nowhere' };

/** How soon the API answers a search of a long history. */
export default async function search() {
  const steps = [{ id: 'each', for_each: '["north", "south"]', steps: [{ id: 'work', run: 'false' }] }];
  const cwd = project({ 'workflows/main/workflow.yaml': { inputs: { id: { default: 'order-0-' } }, steps } });
  node([CLI, 'run', 'main'], cwd, {}, 1);
  copyOnlyRun(join(cwd, '.countersign/store/countersign.db'));
  const server = spawn(process.execPath, [CLI, 'serve', '--port', '0', '--json'], {
    cwd,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  try {
    const url = new URL(JSON.parse((await once(server.stdout, 'data'))[0]).url);
    const headers = { Authorization: `Bearer ${url.searchParams.get('token')}` };
    const results = [];
    for (const [name, text] of Object.entries(SEARCHES)) {
      const times = [];
      for (let round = 0; round < scaled(5); round++) {
        const began = performance.now();
        const reply = await fetch(`${url.origin}/api/runs?q=${text}`, { headers });
        if (!Array.isArray(await reply.json())) throw new Error(`The search got ${reply.status}.`);
        times.push(performance.now() - began);
      }
      const ms = median(times);
      results.push({
        name: `A search of ${RUNS} runs for text that ${name}`,
        figure: `${ms.toFixed(0)} ms`,
        target: `under ${TARGET_MS} ms`,
        met: ms < TARGET_MS,
      });
    }
    return results;
  } finally {
    if (server.kill()) await once(server, 'exit');
  }
}

/** Copies the rows that a search scans, each time with a random id and another input. */
function copyOnlyRun(file) {
  const db = new Sqlite(file, { fileMustExist: true });
  db.exec(`
    create temp table copies as
      with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < ${RUNS})
      select n, 'r-' || lower(hex(randomblob(6))) as copy from numbers;
    insert into run_text select copy, seq, replace(text, 'order-0-', 'order-' || n || '-') from copies, run_text;
    insert into runs (id, workflow, position, purpose, root, status, error, createdAt, finishedAt, epoch)
      select copy, workflow, -n, purpose, copy, status, error, createdAt - n, finishedAt, epoch from copies, runs;
  `);
  db.close();
}
