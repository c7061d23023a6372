// `npm run chaos -- [KILLS] [SEED]` SIGKILLs Countersign at random moments while several processes share one store.
// The seed fixes what is tried and after how long it is killed. Where that finds each process is up to the machine.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { seeded } from '../jobs/seeded.mjs';
import { CLI } from '../support.mjs';
import { faultsIn } from './faults.mjs';
import { addRung, makeFleet, WORKFLOWS } from './fleet.mjs';

const LANES = 3;
const KILLS_PER_RUNG = 20;
const SETTLING_MS = 600_000;

const [wanted = 1000, seed = 1] = process.argv.slice(2).map(Number);
const tag = `chaos-${randomUUID()}`;
const root = makeFleet(tag);
const kills = { run: 0, answer: 0, upgrade: 0, worker: 0 };
const total = () => Object.values(kills).reduce((sum, count) => sum + count);
const acknowledged = new Map();
const faults = [];
let rungs = 0;

function start(...args) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd: root, stdio: ['ignore', 'pipe', 'pipe'] });
  const printed = { stdout: '', stderr: '' };
  for (const name of Object.keys(printed)) child[name].on('data', (text) => (printed[name] += text));
  const done = once(child, 'close').then(([, signal]) => {
    if (printed.stderr.includes('This is a bug')) faults.push(`${args.join(' ')}: ${printed.stderr}`);
    return { signal, ...printed };
  });
  return { child, done };
}

async function json(...args) {
  return JSON.parse((await start(...args, '--json').done).stdout);
}

const hardGates = async () => (await json('inbox')).filter(({ step }) => step === 'review');

async function answer({ id }, option, run) {
  await start('show', id).done;
  if ((await run('answer', id, option)).stdout.includes('Recorded')) acknowledged.set(id, option);
}

/** Kills each command between the time that an idle one takes to start and several times that. */
async function lane(random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  while (total() < wanted && faults.length === 0) {
    const began = performance.now();
    const [gate] = await hardGates();
    const startUp = performance.now() - began;
    const doomed = async (...args) => {
      const { child, done } = start(...args);
      const timer = setTimeout(() => child.kill('SIGKILL'), startUp * (0.7 + random() ** 2 * 4));
      const result = await done;
      clearTimeout(timer);
      if (result.signal) kills[args[0]]++;
      return result;
    };
    if (rungs <= total() / KILLS_PER_RUNG) addRung(root, ++rungs);
    if (gate) await answer(gate, pick(['approve', 'also']), doomed);
    await doomed('run', pick(WORKFLOWS), '--no-wait');
    await doomed(...pick([['worker'], ['worker'], ['upgrade', '--all']]));
  }
}

async function settle() {
  const worker = start('worker');
  for (const began = performance.now(); performance.now() - began < SETTLING_MS; await delay(300)) {
    for (const gate of await hardGates()) await answer(gate, 'approve', (...args) => start(...args).done);
    if ((await json('status')).active.length === 0) break;
  }
  await json('upgrade', '--all');
  worker.child.kill('SIGTERM');
  await worker.done;
}

faults.push(...(await json('validate')).map(({ message }) => message));
await Promise.all(Array.from({ length: LANES }, (_, index) => lane(seeded(`${seed} ${index}`))));
await settle();
for await (const fault of faultsIn({ root, json, tag, rungs, acknowledged })) faults.push(fault);

const runs = (await json('runs', '--limit', '100000')).length;
const kept = faults.length > 0 ? `${root}-kept` : undefined;
if (kept) cpSync(root, kept, { recursive: true });
console.log(JSON.stringify({ kills, runs, answers: acknowledged.size, rungs, faults, kept }, null, 2));
process.exitCode = kept ? 1 : 0;
