import { request as httpRequest, type IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import type { TestProject } from './project.ts';
import { until } from './wait.ts';

interface Options {
  /** An object other than a Buffer is sent as JSON. */
  body?: object | string;
  headers?: Record<string, string>;
  /** The bearer token, if not that of the sign-in link. Null sends none. */
  token?: string | null;
}

/**
 * Starts `countersign serve` on a free port, or on the one that `flags` name. It is stopped when the test ends.
 * It needs a process of its own, since it takes a call from the process that started a step for a call from that step.
 */
export function serve(project: TestProject, ...flags: string[]) {
  return listening(project.start('serve', '--port', '0', '--json', ...flags));
}

/** The same in a new process, for a test of signals or of the process's exit. */
export function serveInNewProcess(project: TestProject) {
  return listening(project.startNewProcess('serve', '--port', '0', '--json'));
}

async function listening(started: TestServer['process']) {
  const { output, done } = started;
  let hasEnded = false;
  done.finally(() => (hasEnded = true));
  await until(() => hasEnded || output.stdout.includes('\n'), 'the server to listen');
  if (hasEnded) throw new Error(`The server did not start:\n${output.stdout}${output.stderr}`);
  return new TestServer(started, JSON.parse(output.stdout).url);
}

export class TestServer {
  readonly process: ReturnType<TestProject['start']>;
  /** The sign-in link. */
  readonly url: string;
  readonly origin: string;
  readonly port: string;
  readonly token: string;

  constructor(process: TestServer['process'], url: string) {
    const { origin, port, searchParams } = new URL(url);
    Object.assign(this, { process, url, origin, port, token: searchParams.get('token') });
  }

  /** Sends the path as it is given, follows no redirect, and lets a test set Host, none of which `fetch` does. */
  async request(method: string, path: string, options: Options = {}) {
    const response = await this.#send(method, path, options);
    const bytes = await buffer(response);
    const text = bytes.toString();
    const isJson = response.headers['content-type']?.includes('application/json') && text;
    return { status: response.statusCode, headers: response.headers, bytes, text, json: isJson && JSON.parse(text) };
  }

  get(path: string, options?: Options) {
    return this.request('GET', path, options);
  }

  post(path: string, body?: Options['body'], options?: Options) {
    return this.request('POST', path, { ...options, body });
  }

  /** Follows the sign-in link, and gives the options with which a browser would then call. */
  async signIn(token = this.token) {
    const { headers } = await this.get(`/?token=${token}`, { token: null });
    return { token: null, headers: { Cookie: headers['set-cookie'][0].split(';')[0] } };
  }

  /** The same server, reached through a relay on another port. */
  through(port: number) {
    return new TestServer(this.process, this.url.replace(`:${this.port}`, `:${port}`));
  }

  /** Starts a run, and gives it once it has ended or waits. */
  async run(workflow = 'main', inputs = {}) {
    const { status, json, text } = await this.post(`/api/workflows/${workflow}/runs`, { inputs });
    if (status !== 201) throw new Error(`The run did not start: ${text}`);
    return this.settled(json.id);
  }

  settled(run: string) {
    return until(async () => {
      const { json } = await this.get(`/api/runs/${run}`);
      return !['queued', 'running'].includes(json.status) && json;
    }, `${run} to end or wait`);
  }

  /** Opens a stream of server-sent events, which gather in `messages`. */
  async listen(path = '/api/events', options: Options = {}) {
    const response = await this.#send('GET', path, options);
    const stream = { messages: [], isClosed: false, close: () => void response.destroy() };
    let rest = '';
    response.setEncoding('utf8').on('data', (text) => {
      const blocks = (rest + text).split('\n\n');
      rest = blocks.pop();
      for (const block of blocks) {
        const { event, id, data } = Object.fromEntries(block.split('\n').map((line) => line.split(/: (.*)/)));
        if (data) stream.messages.push({ event, id, ...JSON.parse(data) });
      }
    });
    response.on('error', () => {}).on('close', () => (stream.isClosed = true));
    onTestFinished(stream.close);
    return stream;
  }

  /** The lines of its log so far. */
  get log() {
    return this.process.output.stderr
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  }

  stop() {
    return this.process.stop();
  }

  #send(method: string, path: string, { body, headers, token = this.token }: Options) {
    const all = { ...(token && { Authorization: `Bearer ${token}` }), ...headers };
    return new Promise<IncomingMessage>((resolve, reject) =>
      httpRequest({ host: '127.0.0.1', port: this.port, method, path, headers: all, agent: false }, resolve)
        .on('error', reject)
        .end(typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body),
    );
  }
}
