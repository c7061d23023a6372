// `serve` with 1,000 workflows and every kind of trigger: its cost when idle, and its memory over 10,000 runs. It needs Linux.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { CLI, project, scaled } from './support.mjs';

const EACH_KIND = scaled(200);
const MEASURED_MS = scaled(60_000);
const PARTS = 5;
/** Each delivery makes two runs: its own, and that of the workflow that comes after it. */
const DELIVERIES_PER_PART = scaled(1000);
const DELIVERIES_AT_ONCE = 20;
const TICKS_PER_SECOND = 100;
const SECRET = 'the-secret-of-the-benchmark';
const REPORT_MEMORY = fileURLToPath(new URL('jobs/report-memory.cjs', import.meta.url));

function fleet() {
  // Half a day from now, so that no slot falls in the measurement.
  const hour = (new Date().getUTCHours() + 12) % 24;
  const steps = [{ run: 'echo done' }];
  const files = Array.from({ length: EACH_KIND }, (_, n) => [
    [`workflows/scheduled-${n}/workflow.yaml`, { schedule: `${n % 60} ${hour} * * *`, steps }],
    [`workflows/hooked-${n}/workflow.yaml`, { on: [{ webhook: 'bearer', secret: 'HOOK_SECRET' }], steps }],
    [`workflows/follower-${n}/workflow.yaml`, { on: [{ after: `hooked-${n}` }], steps }],
    [`workflows/polled-${n}/workflow.yaml`, { on: [{ poll: 'echo []', every: '1h' }], steps }],
    [`workflows/filed-${n}/workflow.yaml`, { on: [{ files: 'inbox/*.csv' }], steps }],
    [`workflows/filed-${n}/inbox/readme`, ''],
  ]);
  return project({
    ...Object.fromEntries(files.flat()),
    'countersign.yaml': { sandbox: 'off' },
    '.env': `HOOK_SECRET=${SECRET}\n`,
  });
}

async function serve(cwd) {
  const child = spawn(process.execPath, ['--expose-gc', '-r', REPORT_MEMORY, CLI, 'serve', '--port', '0', '--json'], {
    cwd,
  });
  const exited = once(child, 'exit');
  const output = createInterface(child.stdout)[Symbol.asyncIterator]();
  const nextValue = async () => JSON.parse((await output.next()).value);
  const logged = { 'poll.learned': 0, 'run.succeeded': 0 };
  let trouble;
  createInterface(child.stderr).on('line', (line) => {
    for (const event of Object.keys(logged)) if (line.includes(`"${event}"`)) logged[event]++;
    if (/"level":"error"|"(run|poll)\.failed"/.test(line)) trouble ??= line;
  });
  return {
    pid: child.pid,
    address: (await nextValue()).address,
    async hasLogged(event, count) {
      while (logged[event] < count) {
        if (trouble || child.exitCode !== null) throw new Error(trouble ?? 'The server has ended.');
        await delay(50);
      }
    },
    memory() {
      child.kill('SIGUSR2');
      return nextValue();
    },
    stop() {
      child.kill('SIGTERM');
      return exited;
    },
  };
}

async function idleCost({ pid }) {
  const ticks = () => {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
    // These are the user and system times of the process, and of its children that have ended.
    return fields.slice(11, 15).reduce((sum, field) => sum + Number(field), 0);
  };
  await delay(MEASURED_MS / 2);
  const before = ticks();
  await delay(MEASURED_MS);
  const percent = ((ticks() - before) / TICKS_PER_SECOND / (MEASURED_MS / 1000)) * 100;
  const name = `serve idle with ${5 * EACH_KIND} workflows and their triggers`;
  return { name, figure: `${percent.toFixed(2)}% of a core`, target: 'under 1%', met: percent < 1 };
}

async function memoryOverRuns(server) {
  const deliver = async (n) => {
    const headers = { Authorization: `Bearer ${SECRET}`, 'Idempotency-Key': n };
    const url = `${server.address}/hooks/hooked-${n % EACH_KIND}`;
    const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify({ n }) });
    const text = await response.text();
    if (!response.ok) throw new Error(text);
  };
  const readings = [];
  for (let sent = 0; readings.length < PARTS; ) {
    await deliver(sent++);
    const isPartOver = sent % DELIVERIES_PER_PART === 0;
    if (isPartOver || sent % DELIVERIES_AT_ONCE === 0) await server.hasLogged('run.succeeded', 2 * sent);
    if (isPartOver) readings.push(await server.memory());
  }
  const megabytes = (key) => readings.map((reading) => (reading[key] / 2 ** 20).toFixed(1)).join(', ');
  const [first, last] = [readings[0], readings.at(-1)];
  const name = `After each ${2 * DELIVERIES_PER_PART} runs`;
  return [
    {
      name: `${name}, live memory`,
      figure: `${megabytes('live')} MB`,
      target: 'the last at most 1.1× the first',
      met: last.live <= 1.1 * first.live,
    },
    { name: `${name}, resident memory`, figure: `${megabytes('rss')} MB` },
    { name: `${name}, open files`, figure: readings.map(({ files }) => files).join(', ') },
  ];
}

export default async function idle() {
  const server = await serve(fleet());
  try {
    await server.hasLogged('poll.learned', EACH_KIND);
    return [await idleCost(server), ...(await memoryOverRuns(server))];
  } finally {
    await server.stop();
  }
}
