import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { seeded } from '../jobs/seeded.mjs';
import { Commands } from './commands.mjs';
import { consentFaults } from './consent-faults.mjs';
import { EventSource, eventFaults } from './events.mjs';
import { faultsIn } from './faults.mjs';
import { addRung, makeFleet, ON_LADDER, WORKFLOWS } from './fleet.mjs';
import { interruptedAttempts, observe, unendedRuns } from './observe.mjs';
import { People } from './people.mjs';
import { addRemote, makeHome, pushesTo } from './remote.mjs';

const LANES = 3;
const POSTGRES_WORKERS = 3;
const KILLS_PER_RUNG = 40;
/** No run is started while this many are open, so that most of the work is done by processes that get killed. */
const MAX_OPEN_RUNS = 20;
/** Settling is given up when no run has ended for this long. */
const STALLED_MS = 60_000;

/** One round of kills, on a project and a store of its own. Late kills then cost no more than early ones. */
export class Round {
  #tag = `chaos-${randomUUID()}`;
  #home = makeHome();
  #root;
  #database;
  #commands;
  #people;
  #events;
  #rungs = 0;
  #runsStarted = 0;

  constructor(store, nodeFlags) {
    this.#root = makeFleet(this.#tag, store.settings);
    addRemote(this.#root, this.#home);
    this.#database = store.create(this.#root);
    const { PATH, TMPDIR } = process.env;
    const env = { PATH, ...(TMPDIR && { TMPDIR }), HOME: this.#home, ...this.#database.environment };
    this.#commands = new Commands(this.#root, env, nodeFlags);
    this.#people = new People(this.#commands, this.#database);
    this.#events = new EventSource(this.#root);
  }

  /** Makes `kills` kills, or as many as fit before the time `until`. Then lets the work finish, and checks it. */
  async play({ kills, until, seed }) {
    const commands = this.#commands;
    commands.faults.push(...(await commands.json('validate')).map(({ message }) => message));
    await this.#people.createTokens();
    // Node 22 writes its compile cache when a process exits, which one that is killed never does.
    await commands.start('run', 'feed').done;
    const goesOn = () => commands.killed < kills && performance.now() < until && commands.faults.length === 0;
    const repeat = (count, name, work) =>
      Array.from({ length: count }, async (_, index) => {
        for (const random = seeded(`${seed} ${name} ${index}`); goesOn(); ) await work(random);
      });
    const restartAt = kills * (0.25 + seeded(seed)() / 2);
    await Promise.all([
      ...repeat(LANES, 'lane', async (random) => {
        if (this.#database.restart && commands.databaseRestarts === 0 && commands.killed >= restartAt) {
          commands.databaseRestarts++;
          this.#database.restart();
        }
        await this.#killOne(random);
      }),
      // These live longer, because the queue on Postgres hands out a dead owner's run only after a second.
      ...repeat(this.#database.restart ? POSTGRES_WORKERS : 0, 'worker', (random) =>
        commands.kill(random, ['worker', '--json'], 16),
      ),
    ]);
    return this.#check(await this.#settle());
  }

  /** Picks one of the things that can be done now, each as often as its weight says, and kills the process that does it. */
  async #killOne(random) {
    const [commands, people] = [this.#commands, this.#people];
    const pick = (list) => list[Math.floor(random() * list.length)];
    const doomed = (...args) => commands.kill(random, args);
    if (this.#rungs <= commands.killed / KILLS_PER_RUNG) addRung(this.#root, ++this.#rungs, this.#tag);
    const open = await this.#database.query(
      `select id, status, owner from runs where "finishedAt" is null and parent is null and purpose = 'workflow'`,
    );
    const stalled = open.filter(
      ({ status, owner }) => status !== 'waiting' && !commands.alive.has(Number.parseInt(owner, 10)),
    );
    const [questions, unsignalled] = [await people.questions(), await people.unsignalledRuns()];
    const choices = [
      [open.length < MAX_OPEN_RUNS && 8, () => doomed('run', this.#nextWorkflow(), '--no-wait')],
      [stalled.length > 0 && 12, () => doomed('resume', pick(stalled).id, '--no-wait')],
      [questions.length > 0 && 8, () => people.answer(pick(questions), pick, doomed)],
      [unsignalled.length > 0 && 3, () => people.signal(pick(unsignalled), doomed)],
      [!this.#database.restart && 2, () => commands.kill(random, ['worker', '--json'], 2)],
      [1, () => doomed('upgrade', pick(ON_LADDER))],
      [1, () => this.#killServer(random)],
    ];
    await pick(choices.flatMap(([weight, act]) => Array(Number(weight)).fill(act)))();
  }

  /** Takes them in turn, so that a short round has every kind. */
  #nextWorkflow() {
    return WORKFLOWS[this.#runsStarted++ % WORKFLOWS.length];
  }

  /** Makes one more event of each kind, and kills a server as it takes in events and approvals. */
  async #killServer(random) {
    this.#events.makeOne();
    const { child, done, address } = await this.#serve();
    const calls = address && this.#call(address);
    await delay(this.#commands.startUpOf('serve') * 2 * random() ** 2);
    child.kill('SIGKILL');
    await Promise.all([calls, done]);
  }

  /** `address` is undefined if the server ended before it listened. */
  async #serve() {
    const server = this.#commands.start('serve', '--port', '0', '--json');
    const listening = once(server.child.stdout, 'data').then(([line]) => JSON.parse(line).address);
    return { ...server, address: await Promise.race([listening, server.done.then(() => undefined)]) };
  }

  #call(address) {
    return Promise.all([this.#events.deliver(address), this.#people.approveThrough(address)]);
  }

  /** Lets a server finish all that was begun. Gives the runs that it never did. */
  async #settle() {
    const [commands, people] = [this.#commands, this.#people];
    const { child, done, address } = await this.#serve();
    const here = (...args) => commands.here(...args);
    let [unended, isSettled] = [[], false];
    // A new poll starts every second, which would look like progress while another run is stuck.
    const progress = () => JSON.stringify(unended.filter(({ purpose }) => purpose !== 'poll'));
    for (let movedAt = performance.now(); !isSettled && performance.now() - movedAt < STALLED_MS; ) {
      await delay(200);
      await this.#call(address);
      for (const question of await people.questions()) await people.answer(question, ([first]) => first, here);
      for (const id of await people.unsignalledRuns()) await people.signal(id, here);
      const hasAllEvents = await this.#events.areTakenIn(this.#database);
      const before = progress();
      unended = await unendedRuns(this.#database);
      if (progress() !== before) movedAt = performance.now();
      isSettled = hasAllEvents && unended.length === 0;
    }
    await commands.start('upgrade', '--all').done;
    child.kill('SIGTERM');
    await done;
    return unended;
  }

  async #check(unended) {
    const { kills, databaseRestarts, faults: endedBadly } = this.#commands;
    const { acknowledged, shown } = this.#people;
    const seen = {
      ...(await observe(this.#root, (...args) => this.#commands.json(...args), this.#tag)),
      ...{ unended, acknowledged, shown, pushes: pushesTo(this.#root, this.#home) },
      ...{ rungs: this.#rungs, eventsMade: this.#events.made },
    };
    const faults = [...endedBadly, ...faultsIn(seen), ...consentFaults(seen), ...eventFaults(seen)];
    const interrupted = await interruptedAttempts(this.#database);
    await this.#database.close();
    const kept = faults.length > 0 ? `${this.#root}-kept` : undefined;
    if (kept) cpSync(this.#root, kept, { recursive: true });
    for (const folder of [this.#root, this.#home]) rmSync(folder, { recursive: true });
    const covered = {
      runs: seen.runs.length,
      answers: acknowledged.length,
      releases: seen.runs.filter(({ workflow }) => workflow === 'release').length,
      items: seen.runs.flatMap(({ loops }) => loops.flatMap(({ items }) => items)).length,
      pushes: seen.pushes.length,
      lockHolds: seen.held.filter(([word]) => word === 'start').length,
      events: seen.events.length,
      rungs: this.#rungs,
      databaseRestarts,
    };
    return { kills, interrupted, covered, faults, kept };
  }
}
