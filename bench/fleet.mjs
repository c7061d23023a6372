// 1,000 scheduled workflows with 100,000 past runs, under `serve`. It needs Linux.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { bundle } from './jobs/bundle.mjs';
import { alternate, CLI, median, node, project, ratio, scaled } from './support.mjs';

const SIZE = scaled(1000);
const RUNS_EACH = 100;
const FEW_WORKFLOWS = 10;
const MEASURED_MS = scaled(60_000);
const TICKS_PER_SECOND = 100;
const LISTS = [
  'status',
  'workflows',
  'schedules',
  'runs',
  'runs?status=failed',
  'workflows/job-0/runs?limit=1',
  'decisions',
  'findings',
];
const ZONES = ['UTC', 'Europe/London', 'Europe/Berlin', 'America/New_York'];

const number = (value) => value.toLocaleString('en-US');

function fleet(history, runsEach, size = SIZE) {
  // Half a day from now, so that no slot falls in the measurement.
  const hour = (new Date().getUTCHours() + 12) % 24;
  const workflows = Array.from({ length: size }, (_, n) => [
    `workflows/job-${n}/workflow.yaml`,
    {
      schedule: { cron: `${n % 60} ${hour} * * *`, timezone: ZONES[n % ZONES.length] },
      steps: [{ run: 'echo fetched' }, { run: 'echo sent' }],
    },
  ]);
  const gate = { id: 'gate', checkpoint: 'Go on?', auto_advance: { option: 'approve', after: '1h' } };
  const root = project({
    ...Object.fromEntries(workflows),
    'workflows/gated/workflow.yaml': { steps: [gate, { run: 'true' }] },
  });
  node([history, 'runs', String(runsEach)], root);
  return root;
}

/** Gives `work` a server that has read its workflows. */
async function serving(root, work) {
  const child = spawn(process.execPath, [CLI, 'serve', '--port', '0', '--json'], { cwd: root });
  const exited = once(child, 'exit');
  const loaded = new Promise((resolve) =>
    createInterface(child.stderr).on('line', (line) => line.includes('workflows.loaded') && resolve()),
  );
  try {
    const died = exited.then(() => Promise.reject(new Error('The server did not start.')));
    const [[line]] = await Promise.race([Promise.all([once(createInterface(child.stdout), 'line'), loaded]), died]);
    const { origin, searchParams } = new URL(JSON.parse(line).url);
    const time = async (path) => {
      const began = performance.now();
      const response = await fetch(`${origin}/api/${path}`, {
        headers: { authorization: `Bearer ${searchParams.get('token')}` },
      });
      const text = await response.text();
      if (!response.ok) throw new Error(`/api/${path} answered ${response.status}: ${text}`);
      return performance.now() - began;
    };
    return await work({ pid: child.pid, time });
  } finally {
    child.kill('SIGTERM');
    await exited;
  }
}

async function idle({ pid }) {
  const ticks = () => {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
    return Number(user) + Number(system);
  };
  await delay(MEASURED_MS / 4);
  const before = ticks();
  await delay(MEASURED_MS);
  const percent = ((ticks() - before) / TICKS_PER_SECOND / (MEASURED_MS / 1000)) * 100;
  const megabytes = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  const name = `serve idle with ${number(SIZE)} schedules and ${number(SIZE * RUNS_EACH)} runs`;
  return [
    { name: `${name}, CPU`, figure: `${percent.toFixed(2)}% of a core`, target: 'under 1%', met: percent < 1 },
    { name: `${name}, memory`, figure: `${megabytes.toFixed(0)} MB`, target: 'under 150 MB', met: megabytes < 150 },
  ];
}

async function lists(servers) {
  const results = [];
  for (const path of LISTS) {
    const times = servers.map(() => []);
    for (let round = 0; round < 25; round++)
      for (const [index, { time }] of servers.entries()) times[index].push(await time(path));
    const [large, small] = times.map((all) => median(all.slice(4)));
    results.push(ratio(`GET /api/${path}, against a hundredth of the history`, large, small, 2));
  }
  return results;
}

async function gates(history, root) {
  const start = Date.now() + 10_000 + SIZE * 60;
  node([history, 'gates', ...[SIZE, start, MEASURED_MS].map(String)], root);
  await serving(root, () => {
    if (Date.now() > start)
      throw new Error('The first gate fell due before the server was up. The machine is too busy.');
    return delay(start + MEASURED_MS + 3000 - Date.now());
  });
  // A gate that the server left is settled by this command, and so counts as very late.
  const decided = JSON.parse(node([CLI, 'inbox', '--all', '--json'], root).stdout);
  const late = decided
    .map(({ deadline, decided_at }) => Date.parse(decided_at) - Date.parse(deadline))
    .sort((a, b) => a - b);
  if (late.length !== SIZE) throw new Error(`There are ${late.length} decisions, not ${SIZE}.`);
  const early = late.filter((ms) => ms < 0).length;
  const p99 = late[Math.ceil(SIZE * 0.99) - 1];
  return {
    name: `${number(SIZE)} soft gates due over ${MEASURED_MS / 1000} s`,
    figure: `${early} early; late by ${median(late)} ms at the median, ${p99} ms at the 99th percentile, ${late.at(-1)} ms at most`,
    target: 'none early, and 99% under 250 ms late',
    met: early === 0 && p99 < 250,
  };
}

export default async function measure() {
  const history = await bundle('fleet-history');
  const [large, small] = [RUNS_EACH, RUNS_EACH / 100].map((runs) => fleet(history, runs));
  const served = await serving(large, async (first) => [
    ...(await idle(first)),
    ...(await serving(small, (second) => lists([first, second]))),
  ]);
  const [status, withLessHistory, withFewWorkflows] = alternate(
    [large, small, fleet(history, RUNS_EACH, FEW_WORKFLOWS)].map((root) => () => node([CLI, 'status', '--json'], root)),
    5,
  );
  return [
    ...served,
    ratio('status, against a hundredth of the history', status, withLessHistory, 2),
    ratio(`status, against ${FEW_WORKFLOWS} workflows`, status, withFewWorkflows, 2),
    await gates(history, large),
  ];
}
