// `npm run chaos -- [KILLS] [SEED]` SIGKILLs Countersign at random moments while several processes share one store.
// The seed fixes what is tried and after how long it is killed. Where that finds each process is up to the machine.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { seeded } from '../jobs/seeded.mjs';
import { CLI } from '../support.mjs';
import { EventSource, eventFaults } from './events.mjs';
import { faultsIn } from './faults.mjs';
import { addRung, makeFleet, ON_LADDER, WORKFLOWS } from './fleet.mjs';
import { interruptedAttempts, observe, unendedRuns } from './observe.mjs';

const LANES = 3;
const KILLS_PER_RUNG = 20;
/** This many kills must have caught a step, an upgrade and a reviewer at work, or they show too little. */
const THOROUGH_KILLS = 500;
/** Settling is given up when no run has ended for this long. */
const STALLED_MS = 60_000;
/** How a command that outlives its kill may exit. An answer can lose a race, and an upgrade can find the folder busy. */
const EXITS = { run: [0, 3], answer: [0, 5], signal: [0], upgrade: [0, 4], worker: [0], serve: [0] };

const [wanted = 1000, seed = 1] = process.argv.slice(2).map(Number);
const tag = `chaos-${randomUUID()}`;
const root = makeFleet(tag);
const kills = { run: 0, answer: 0, signal: 0, upgrade: 0, worker: 0, serve: 0 };
const total = () => Object.values(kills).reduce((sum, count) => sum + count);
const acknowledged = [];
const faults = [];
const events = new EventSource(root, start);
let rungs = 0;

function start(...args) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd: root, stdio: ['ignore', 'pipe', 'pipe'] });
  const printed = { stdout: '', stderr: '' };
  for (const name of Object.keys(printed)) child[name].on('data', (text) => (printed[name] += text));
  const done = once(child, 'close').then(([code, signal]) => {
    const isOdd = signal === null && EXITS[args[0]]?.includes(code) === false;
    if (isOdd || /This is a bug|"level":"error"/.test(printed.stderr))
      faults.push(`${args.join(' ')} ended with ${signal ?? code}: ${printed.stdout}${printed.stderr}`);
    return { signal, ...printed };
  });
  return { child, done };
}

async function json(...args) {
  return JSON.parse((await start(...args, '--json').done).stdout);
}

/** The decisions that no timer will settle. */
const questions = async () => (await json('inbox')).filter(({ deadline }) => deadline === null);

/** The step that may run once is always said to be done, so a second start of it is a fault. */
async function answer({ id, kind, options }, pick, run) {
  const option = kind === 'once' ? 'done' : pick(options).id;
  await start('show', id).done;
  if ((await run('answer', id, option)).stdout.includes('Recorded')) acknowledged.push({ id, option });
}

/** How many of each run's two signals have been acknowledged. Those are never sent again, so a lost one strands its run. */
const signalled = new Map();

async function unsignalledRuns() {
  const { active } = await json('status');
  return active.filter(({ id, workflow }) => workflow === 'signalled' && signalled.get(id) !== 2).map(({ id }) => id);
}

async function signal(id, run) {
  const data = (signalled.get(id) ?? 0) + 1;
  const send = () => run('signal', id, 'go', '--data', String(data));
  if (data > 2 || !(await send()).stdout.includes('Sent')) return;
  signalled.set(id, Math.max(data, signalled.get(id) ?? 0));
  await send();
}

/**
 * Kills a quarter of the commands at about the time that an idle one takes, as they record what they are asked. The
 * rest are killed a little after they first print, when they have begun to work.
 */
async function lane(random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  while (total() < wanted && faults.length === 0) {
    const began = performance.now();
    const [question] = await questions();
    const startUp = performance.now() - began;
    const doomed = async (...args) => {
      const { child, done } = start(...args);
      const [isEarly, share] = [random() < 1 / 4, random()];
      let timer;
      const killAfter = (ms) => (timer ??= setTimeout(() => child.kill('SIGKILL'), ms));
      if (isEarly) killAfter(startUp * (0.6 + share));
      else
        for (const pipe of [child.stdout, child.stderr]) pipe.once('data', () => killAfter(startUp * 2 * share ** 2));
      const result = await done;
      clearTimeout(timer);
      if (result.signal) kills[args[0]]++;
      return result;
    };
    if (rungs <= total() / KILLS_PER_RUNG) addRung(root, ++rungs, tag);
    if (question) await answer(question, pick, doomed);
    for (const id of (await unsignalledRuns()).slice(0, 1)) await signal(id, doomed);
    await doomed('run', pick(WORKFLOWS), '--no-wait');
    await doomed(...(random() < 2 / 3 ? ['worker', '--json'] : ['upgrade', pick(ON_LADDER)]));
    if (random() < 1 / 3) await events.killServer(random).then(() => kills.serve++);
  }
}

/** Lets a worker finish all that was begun. Gives the runs that it never did. */
async function settle() {
  const worker = start('worker', '--json');
  let unended;
  for (let movedAt = performance.now(); unended?.length !== 0 && performance.now() - movedAt < STALLED_MS; ) {
    await delay(300);
    for (const question of await questions())
      await answer(
        question,
        ([first]) => first,
        (...args) => start(...args).done,
      );
    for (const id of await unsignalledRuns()) await signal(id, (...args) => start(...args).done);
    const before = JSON.stringify(unended);
    unended = unendedRuns(root);
    if (JSON.stringify(unended) !== before) movedAt = performance.now();
  }
  await json('upgrade', '--all');
  worker.child.kill('SIGTERM');
  await worker.done;
  return unended;
}

faults.push(...(await json('validate')).map(({ message }) => message));
await Promise.all(Array.from({ length: LANES }, (_, index) => lane(seeded(`${seed} ${index}`))));
await events.finish(json);
const unended = await settle();
const seen = await observe(root, json, tag);
faults.push(
  ...faultsIn({ ...seen, unended, acknowledged, rungs }),
  ...eventFaults({ ...seen, eventsMade: events.made }),
);

const interrupted = interruptedAttempts(root);
for (const [purpose, count] of Object.entries(interrupted))
  if (count === 0 && total() >= THOROUGH_KILLS) faults.push(`No kill caught a step of any ${purpose} run at work.`);

const kept = faults.length > 0 ? `${root}-kept` : undefined;
if (kept) cpSync(root, kept, { recursive: true });
const report = {
  kills,
  interrupted,
  runs: seen.runs.length,
  answers: acknowledged.length,
  events: seen.events.length,
  rungs,
  faults,
  kept,
};
console.log(JSON.stringify(report, null, 2));
process.exitCode = kept ? 1 : 0;
