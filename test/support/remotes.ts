import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { TEST_ENVIRONMENT } from './commands.ts';
import type { TestProject } from './project.ts';

const SETTINGS = [
  'user.name=Tester',
  'user.email=tester@example.com',
  'init.defaultBranch=main',
  'protocol.file.allow=always',
];

/** Runs git with none of this machine's settings, and returns what it printed. */
export function gitIn(folder: string, ...args: string[]) {
  const env = { PATH: TEST_ENVIRONMENT.PATH, GIT_CONFIG_NOSYSTEM: '1', HOME: join(folder, '.no-home') };
  const settings = SETTINGS.flatMap((setting) => ['-c', setting]);
  return execFileSync('git', [...settings, ...args], { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
}

/** A bare repository outside the project, and the working copy that pushed its first commit, if it has files. */
export function bareRemote(p: TestProject, name: string, files: Record<string, string> = {}, hash = 'sha1') {
  const [bare, work] = [join(p.scratch, `${name}.git`), join(p.scratch, name)];
  mkdirSync(work);
  gitIn(work, 'init', `--object-format=${hash}`, '--bare', bare);
  gitIn(work, 'init', `--object-format=${hash}`);
  gitIn(work, 'remote', 'add', 'origin', bare);
  const push = (more: Record<string, string>, branch = 'main') => {
    p.write(Object.fromEntries(Object.entries(more).map(([path, text]) => [join(work, path), text])));
    gitIn(work, 'add', '--all');
    gitIn(work, 'commit', '--message', 'Work');
    gitIn(work, 'push', 'origin', `HEAD:refs/heads/${branch}`);
    return gitIn(work, 'rev-parse', 'HEAD');
  };
  const first = Object.keys(files).length > 0 ? push(files) : '';
  return { bare, work, first, push, git: (...args: string[]) => gitIn(bare, ...args) };
}

/** Serves the test's bare repositories on loopback with git's own server, to one user. `onRequest` may hold a request. */
export async function gitServer(p: TestProject, login: string, onRequest = async (_url: string) => {}) {
  const server = createServer(async (request, response) => {
    await onRequest(request.url);
    if (request.headers.authorization !== `Basic ${btoa(login)}`)
      return void response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    const { pathname, search } = new URL(request.url, 'http://127.0.0.1');
    const env = {
      PATH: TEST_ENVIRONMENT.PATH,
      GIT_PROJECT_ROOT: p.scratch,
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: 'user',
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'] ?? '',
    };
    const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    request.pipe(backend.stdin).on('error', () => {});
    const reply = await buffer(backend.stdout);
    const head = reply.toString('latin1', 0, reply.indexOf('\r\n\r\n'));
    const { Status = '200', ...headers } = Object.fromEntries(head.split('\r\n').map((line) => line.split(': ')));
    response.writeHead(Number.parseInt(Status, 10), headers).end(reply.subarray(head.length + 4));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
