import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const PATIENCE_MS = 60_000;

/** The demo's project, driven through a built command line with none of the developer's own environment. */
export class SampleProject {
  /** The signals that would let its waiting runs finish, each as `{ run, name }`. */
  awaitedSignals = [];
  databaseUrl;
  env = {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: mkdtempSync(join(tmpdir(), 'countersign-home-')),
    LANG: 'C.UTF-8',
  };
  #node = process.execPath;
  #program;
  #settings = {};
  #server;

  constructor(program) {
    this.#program = program;
    this.root = this.cli('demo').project;
  }

  /** Runs a command to its end, and returns its JSON. A run may fail or wait, but the command itself must work. */
  cli(...args) {
    const options = { cwd: this.root, env: this.env, encoding: 'utf8', maxBuffer: Number.POSITIVE_INFINITY };
    const { stdout, stderr } = spawnSync(this.#node, [this.#program, ...args, '--json'], options);
    const value = stdout ? JSON.parse(stdout) : undefined;
    if (!value || value.error?.code) throw new Error(`countersign ${args.join(' ')} failed:\n${stderr}`);
    return value;
  }

  /** Runs a command, which dies by SIGKILL just before it records an event of this type. */
  killAtEvent(type, ...args) {
    const preload = fileURLToPath(new URL('kill-at-event.cjs', import.meta.url));
    const options = { cwd: this.root, env: { ...this.env, KILL_AT_EVENT: type } };
    const { signal, stdout, stderr } = spawnSync(this.#node, ['--require', preload, this.#program, ...args], options);
    if (signal !== 'SIGKILL') throw new Error(`countersign ${args.join(' ')} recorded no ${type}:\n${stdout}${stderr}`);
  }

  /** Anything but text is written as JSON, which is also YAML. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      const path = join(this.root, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
    }
  }

  addWorkflow(name, definition) {
    this.write({ [`workflows/${name}/workflow.yaml`]: definition });
  }

  configure(settings) {
    this.write({ 'countersign.yaml': Object.assign(this.#settings, settings) });
  }

  moveToPostgres(url, node) {
    this.databaseUrl = url;
    this.env.DATABASE_URL = url;
    this.configure({ store: { secret: 'DATABASE_URL' } });
    // The move reads the SQLite file, so it needs the Node that the binding was built for.
    rmSync(resolve(this.root, this.cli('move').kept), { recursive: true });
    this.#node = node;
  }

  /** Starts `serve`, which `post` then calls. */
  async serve() {
    const args = [this.#program, 'serve', '--port', '0', '--json'];
    this.#server = spawn(this.#node, args, { cwd: this.root, env: this.env, stdio: ['ignore', 'pipe', 'ignore'] });
    const [line] = await once(this.#server.stdout, 'data');
    this.address = new URL(JSON.parse(line).url).origin;
  }

  async post(path, headers, body = {}) {
    const reply = await fetch(this.address + path, { method: 'POST', headers, body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(`POST ${path} gave ${reply.status}: ${await reply.text()}`);
    return reply.json();
  }

  async until(condition) {
    const deadline = Date.now() + PATIENCE_MS;
    while (!condition()) {
      if (Date.now() > deadline) throw new Error(`Gave up waiting for ${condition}`);
      await sleep(500);
    }
  }

  async killServer() {
    if (this.#server?.kill('SIGKILL')) await once(this.#server, 'exit');
  }

  async remove() {
    await this.killServer();
    for (const folder of [this.root, this.env.HOME]) rmSync(folder, { recursive: true, force: true });
  }
}
