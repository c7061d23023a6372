// Stands in for those who answer and signal, and remembers what they were shown and told.
import { userInfo } from 'node:os';
import { APPROVERS } from './fleet.mjs';

const ME = userInfo().username;

export class People {
  /** Each answer that was acknowledged, as `{ id, option, by }`. */
  acknowledged = [];
  /** The text under review, by decision. */
  shown = new Map();
  #commands;
  #database;
  #tokens = new Map();
  /** How many of each run's two signals have been acknowledged. Those are never sent again, so a lost one strands its run. */
  #signalled = new Map();

  constructor(commands, database) {
    this.#commands = commands;
    this.#database = database;
  }

  async createTokens() {
    for (const name of APPROVERS)
      this.#tokens.set(name, (await this.#commands.json('token', 'create', name, '--scope', 'answer')).token);
  }

  /** The open decisions that no timer will settle, and that this account has not answered. */
  async questions() {
    const open = await this.#openDecisions();
    return open.filter(({ earlierAnswers = [] }) => earlierAnswers.every(({ by }) => by.name !== ME));
  }

  /**
   * Answers on the command line, through `run`. The step that may run once is always said to be done, so a second
   * start of it is a fault.
   */
  async answer({ id, kind, workflow, options }, pick, run) {
    const option = kind === 'once' ? 'done' : workflow === 'release' ? 'approve' : pick(options).id;
    if (!this.shown.has(id)) {
      const { content } = await this.#commands.json('show', id);
      // The database was restarting.
      if (!content) return;
      this.shown.set(id, content.flatMap(({ files }) => files.map(({ text }) => text)).join('\n'));
    }
    if ((await run('answer', id, option)).includes('Recorded')) this.acknowledged.push({ id, option, by: ME });
  }

  /** The other approvers approve each release through a server. Each tries again until that is acknowledged. */
  async approveThrough(address) {
    const approve = async (id, by) => {
      const headers = { Authorization: `Bearer ${this.#tokens.get(by)}`, 'Content-Type': 'application/json' };
      const post = (action, body) =>
        fetch(`${address}/api/decisions/${id}/${action}`, { method: 'POST', headers, body: JSON.stringify(body) });
      await post('present', {});
      if ((await post('answer', { option: 'approve' })).ok) this.acknowledged.push({ id, option: 'approve', by });
    };
    const releases = (await this.#openDecisions()).filter(
      (it) => it.workflow === 'release' && it.kind === 'checkpoint',
    );
    const owes = (id, by) => !this.acknowledged.some((answer) => answer.id === id && answer.by === by);
    await Promise.allSettled(releases.flatMap(({ id }) => APPROVERS.map((by) => owes(id, by) && approve(id, by))));
  }

  async unsignalledRuns() {
    const runs = await this.#database.query(
      `select id from runs where workflow = 'signalled' and purpose = 'workflow' and "finishedAt" is null`,
    );
    return runs.map(({ id }) => id).filter((id) => this.#signalled.get(id) !== 2);
  }

  async signal(id, run) {
    const data = (this.#signalled.get(id) ?? 0) + 1;
    const words = ['signal', id, 'go', '--data', String(data)];
    if (data > 2 || !(await run(...words)).includes('Sent')) return;
    this.#signalled.set(id, Math.max(data, this.#signalled.get(id) ?? 0));
    await this.#commands.here(...words);
  }

  async #openDecisions() {
    const rows = await this.#database.query(`select record from decisions where status = 'open' order by "openedAt"`);
    return rows.map(({ record }) => JSON.parse(record)).filter(({ deadline }) => deadline === null);
  }
}
