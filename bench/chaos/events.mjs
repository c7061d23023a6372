// The triggers' part of the chaos run. Events of every kind are made while `serve` is killed, and each must start one run.
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const SECRET = 'the-secret-of-the-chaos-run';

const TRIGGERS = {
  hooked: { webhook: 'bearer', secret: 'HOOK_SECRET', inputs: { n: '${{ event.body.n }}' } },
  filed: { files: 'inbox/*', settle: '100ms', inputs: { n: '${{ event.name }}' } },
  polled: { poll: 'cat list.json', every: '1s', catch_up: 'all', inputs: { n: '${{ item }}' } },
  follower: { after: 'scripts', inputs: { n: '${{ event.run }}' } },
};
export const TRIGGERED = Object.keys(TRIGGERS);

/** The files of the workflows that events start. Each has the one `step`. */
export function triggeredWorkflows(step) {
  const workflows = Object.entries(TRIGGERS).map(([name, trigger]) => [
    `workflows/${name}/workflow.yaml`,
    { on: [trigger], inputs: { n: { type: 'string' } }, steps: [step] },
  ]);
  return {
    ...Object.fromEntries(workflows),
    '.env': `HOOK_SECRET=${SECRET}\n`,
    'workflows/polled/list.json': [],
  };
}

/** Makes the events numbered from 1 to `made`: a delivery, a file and a poll's item for each. */
export class EventSource {
  made = 0;
  /** As real senders do, it sends a delivery again until it is acknowledged, and never afterwards. */
  #unacknowledged = new Set();
  #root;

  constructor(root) {
    this.#root = root;
    mkdirSync(join(root, 'workflows/filed/inbox'));
  }

  makeOne() {
    const n = ++this.made;
    this.#put(`workflows/filed/inbox/${n}`, n);
    this.#put(
      'workflows/polled/list.json',
      Array.from({ length: n }, (_, index) => index + 1),
    );
    this.#unacknowledged.add(n);
  }

  /** Whether a server has started a run for every file and item, and acknowledged every delivery. */
  async areTakenIn(database) {
    const runs = await database.query(
      `select id from runs where workflow in ('filed', 'polled') and purpose = 'workflow'`,
    );
    return runs.length >= 2 * this.made && this.#unacknowledged.size === 0;
  }

  deliver(address) {
    const send = async (n) => {
      const headers = { Authorization: `Bearer ${SECRET}`, 'Idempotency-Key': n };
      const { ok } = await fetch(`${address}/hooks/hooked`, { method: 'POST', headers, body: JSON.stringify({ n }) });
      if (ok) this.#unacknowledged.delete(n);
    };
    return Promise.allSettled([...this.#unacknowledged].map(send));
  }

  #put(path, value) {
    writeFileSync(join(this.#root, 'next-event'), JSON.stringify(value));
    renameSync(join(this.#root, 'next-event'), join(this.#root, path));
  }
}

/** Every event must have started exactly one run, and every triggered run must have exactly one event. */
export function* eventFaults({ runs, events, eventsMade }) {
  const numbers = Array.from({ length: eventsMade }, (_, index) => String(index + 1));
  const followed = runs.filter(({ workflow, status }) => workflow === 'scripts' && status === 'succeeded');
  for (const name of TRIGGERED) {
    const own = runs.filter(({ workflow }) => workflow === name);
    const expected = name === 'follower' ? followed.map(({ id }) => id) : numbers;
    for (const n of new Set([...expected, ...own.map(({ inputs }) => inputs.n)])) {
      const started = own.filter(({ inputs }) => inputs.n === n).length;
      if (started !== Number(expected.includes(n))) yield `The event ${n} of ${name} started ${started} runs.`;
    }
    for (const { id } of own)
      if (events.filter(({ run, outcome }) => run === id && outcome === 'started').length !== 1)
        yield `${id} does not have exactly one event.`;
  }
}
