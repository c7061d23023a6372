// 1,000 signed deliveries sent 50 at a time, a tenth of them twice, against a bare server that syncs one row for each.
import { spawn } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { CLI, median, project, ratio, scaled } from './support.mjs';

const DELIVERIES = scaled(1000, 10);
const AT_ONCE = 50;
const ROUNDS = scaled(3);
const SECRET = 'the-secret-of-the-benchmark';
const BARE = fileURLToPath(new URL('jobs/bare-receiver.cjs', import.meta.url));

const WORKFLOW = {
  on: [
    {
      webhook: 'github',
      secret: 'HOOK_SECRET',
      when: "event.body.action == 'opened'",
      inputs: { issue: '${{ event.body.issue.number }}' },
    },
  ],
  inputs: { issue: { type: 'number' } },
  steps: [{ run: 'true' }],
};

async function serving(args, cwd, work) {
  const child = spawn(process.execPath, args, { cwd, stdio: ['ignore', 'pipe', 'ignore'] });
  try {
    return await work(JSON.parse((await once(child.stdout, 'data'))[0]));
  } finally {
    child.kill('SIGTERM');
    await once(child, 'close');
  }
}

/** Gives the time within which 99 in 100 were acknowledged. A repeat follows its first at once, so that they race. */
async function sendAll(address) {
  const agent = new Agent({ keepAlive: true });
  const numbers = Array.from({ length: DELIVERIES }, (_, n) => (n % 10 === 0 ? [n, n] : n)).flat();
  const times = [];
  const send = async (number) => {
    const body = JSON.stringify({ action: 'opened', issue: { number, body: 'Some text. '.repeat(200) } });
    const signature = `sha256=${createHmac('sha256', SECRET).update(body).digest('hex')}`;
    const headers = { 'X-GitHub-Event': 'issues', 'X-GitHub-Delivery': number, 'X-Hub-Signature-256': signature };
    const began = performance.now();
    const [response] = await once(
      request(`${address}/hooks/main`, { method: 'POST', headers, agent }).end(body),
      'response',
    );
    const reply = await text(response);
    if (response.statusCode > 202) throw new Error(`Delivery ${number} got ${response.statusCode}: ${reply}`);
    times.push(performance.now() - began);
  };
  await Promise.all(
    Array.from({ length: AT_ONCE }, async () => {
      while (numbers.length > 0) await send(numbers.shift());
    }),
  );
  agent.destroy();
  return times.sort((a, b) => a - b)[Math.ceil(times.length * 0.99) - 1];
}

/** Waits until no run is active, and gives the status of each. */
async function finishedRuns({ url, address }) {
  const headers = { Authorization: `Bearer ${new URL(url).searchParams.get('token')}` };
  const get = (path) => fetch(address + path, { headers });
  while ((await (await get('/api/runs?status=queued,running&limit=1')).json()).length > 0) await delay(500);
  const runs = [];
  for (let path = '/api/runs?limit=1000'; path; ) {
    const page = await get(path);
    runs.push(...(await page.json()));
    path = /<(.*)>/.exec(page.headers.get('Link') ?? '')?.[1];
  }
  return runs.map(({ status }) => status);
}

export default async function measure() {
  const [ours, bare] = [[], []];
  let statuses;
  for (let round = 1; round <= ROUNDS; round++) {
    bare.push(await serving([BARE], project({}), ({ address }) => sendAll(address)));
    const root = project({ '.env': `HOOK_SECRET=${SECRET}\n`, 'workflows/main/workflow.yaml': WORKFLOW });
    await serving([CLI, 'serve', '--port', '0', '--json'], root, async (server) => {
      ours.push(await sendAll(server.address));
      if (round === ROUNDS) statuses = await finishedRuns(server);
    });
  }
  const succeeded = statuses.filter((status) => status === 'succeeded').length;
  return [
    {
      name: 'Runs from deliveries of which a tenth came twice',
      figure: `${statuses.length}, of which ${succeeded} succeeded`,
      target: `exactly ${DELIVERIES}`,
      met: statuses.length === DELIVERIES && succeeded === DELIVERIES,
    },
    ratio('The 99th percentile of acknowledgements, against a bare server', median(ours), median(bare), 20),
  ];
}
