import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { alternate, CLI, median, node, project, ratio, scaled } from './support.mjs';

const ROUNDS = 11;
const TARGET = 1.5;

/** A project whose one run has a question open for each of its items, and a script to run after each answer. */
function batch(size) {
  const steps = [
    { id: 'draft', run: 'echo draft' },
    { id: 'review', checkpoint: 'Send ${{ item }}?', reviews: ['draft'] },
    { id: 'send', run: 'true' },
  ];
  const root = project({
    'countersign.yaml': { sandbox: 'off', person_channels: ['cli', 'api'] },
    'workflows/main/workflow.yaml': {
      steps: [
        { id: 'list', run: `echo "[$(seq -s, ${size})]"` },
        { id: 'each', for_each: 'steps.list.json', independent: true, parallel: 4, steps },
      ],
      outcomes: [{ text: 'Approved', consent: 'review' }],
    },
  });
  const { decisions } = JSON.parse(node([CLI, 'run', 'main', '--json'], root, {}, 3).stdout);
  return { root, open: decisions.map(({ id }) => id) };
}

/** What one answer costs among 2,000 open questions and among 50, until its item has ended and the run waits again. */
export default async function answers() {
  const least = 2 * (scaled(ROUNDS) + 1) + 1;
  const batches = [scaled(2000, least), scaled(50, least)].map(batch);
  const byCommand = alternate(
    batches.map(({ root, open }) => () => {
      const id = open.pop();
      node([CLI, 'show', id], root);
      return node([CLI, 'approve', id], root);
    }),
    ROUNDS,
  );
  return [
    ratio('An answer among 2,000 against one among 50, as a command', ...byCommand, TARGET),
    ratio('The same through serve', ...(await throughServe(batches)), TARGET),
  ];
}

async function throughServe(batches) {
  const servers = batches.map(({ root }) =>
    spawn(process.execPath, [CLI, 'serve', '--port', '0', '--json'], {
      cwd: root,
      stdio: ['ignore', 'pipe', 'ignore'],
    }),
  );
  try {
    const urls = await Promise.all(servers.map(async ({ stdout }) => JSON.parse((await once(stdout, 'data'))[0]).url));
    const times = batches.map(() => []);
    for (let round = 0; round <= scaled(ROUNDS); round++) {
      for (const [index, { open }] of batches.entries()) {
        const ms = await answerAt(new URL(urls[index]), open.pop());
        if (round > 0) times[index].push(ms);
        // Pulse reviews the step afterwards, and that must not slow the other side's turn.
        await delay(200);
      }
    }
    return times.map(median);
  } finally {
    await Promise.all(servers.map((server) => server.kill() && once(server, 'exit')));
  }
}

async function answerAt({ origin, searchParams }, decision) {
  const headers = { authorization: `Bearer ${searchParams.get('token')}`, 'content-type': 'application/json' };
  const call = async (path, body) => {
    const response = await fetch(`${origin}/api/${path}`, { headers, ...(body && { method: 'POST', body }) });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  };
  await call(`decisions/${decision}/present`, '{}');
  const began = performance.now();
  await call(`decisions/${decision}/answer`, '{"option": "approve"}');
  while ((await call('runs?status=waiting')).length === 0) await delay(2);
  return performance.now() - began;
}
