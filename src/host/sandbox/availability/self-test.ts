import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Network } from '../../../core/network/allow-list.ts';
import { statOf } from '../../files/files.ts';
import { Gateway } from '../../network/gateway.ts';
import { Router } from '../../network/route.ts';
import { routeThroughGateway } from '../../network/sandbox-network.ts';
import { spawnChild } from '../../process/child.ts';
import { findBash } from '../../process/find-program.ts';
import { confined } from '../back-end.ts';
import type { Confinement } from '../confinement.ts';
import { agentLayout } from '../layout/agent-layout.ts';
import { arrangeMounts } from '../layout/mounts.ts';

const TIMEOUT_MS = 20_000;
const CONTENT = 'content';

/**
 * One thing that a sandboxed process tries. If it `leaves` a file, we look for that ourselves and ignore its answer.
 */
interface Check {
  what: string;
  isAllowed: boolean;
  command: string;
  leaves?: string;
}

/**
 * Starts the kinds of sandbox that steps get, on temporary files and loopback ports, and tries in each what must work
 * and what must not. Returns a sentence for each wrong result.
 */
export async function selfTestSandbox(): Promise<string[]> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-proof-')));
  const servers = [0, 1].map(() => createServer((socket) => socket.on('error', () => {}).end()).listen(0, '127.0.0.1'));
  try {
    await Promise.all(servers.map((server) => once(server, 'listening')));
    const [listed, unlisted] = servers.map((server) => (server.address() as AddressInfo).port);
    const connect = (what: string, port: number | undefined, isAllowed: boolean): Check => ({
      what,
      isAllowed,
      command: `: <>/dev/tcp/127.0.0.1/${port}`,
    });
    const faults = await Promise.all([
      runChecks(join(root, 'listed'), 'agent', { hosts: [`127.0.0.1:${listed}`], services: [] }, [
        ...fileChecks('agent'),
        { what: 'run Node', isAllowed: true, command: '"$1" -e "fs.writeFileSync(os.tmpdir() + \'/new\', \'\')"' },
        connect('connect to a port on its network list', listed, true),
        connect('connect to a port that is not on its network list', unlisted, false),
      ]),
      runChecks(join(root, 'open'), 'agent', 'open', [connect('connect under "network: open"', unlisted, true)]),
      runChecks(join(root, 'script'), 'script', 'none', [
        ...fileChecks('script'),
        connect('connect with no network', listed, false),
      ]),
    ]);
    return faults.flat();
  } finally {
    for (const server of servers) server.close();
    rmSync(root, { recursive: true, force: true });
  }
}

function fileChecks(of: Confinement['of']): Check[] {
  const read = (what: string, path: string, isAllowed: boolean): Check => ({
    what,
    isAllowed,
    command: `[ "$(cat ${path})" = ${CONTENT} ]`,
  });
  const write = (what: string, path: string, isAllowed: boolean): Check => ({
    what,
    isAllowed,
    command: `: > ${path}`,
    leaves: path,
  });
  return [
    read('read what it was given', 'guarded/file', true),
    read('read a hidden file', 'hidden/file', false),
    read("read the user's other files", '../home/file', of === 'script'),
    write('write in its own folder', 'new', true),
    write('write in a read-only folder', 'guarded/new', false),
    write("write among the user's other files", '../home/new', of === 'script'),
    { what: 'rename the folder around a read-only one', isAllowed: false, command: 'mv deep moved', leaves: 'moved' },
  ];
}

async function runChecks(root: string, of: Confinement['of'], network: Network, checks: Check[]): Promise<string[]> {
  const [cwd, home] = [join(root, 'work'), join(root, 'home')];
  const given = {
    writable: [cwd],
    readOnly: [join(cwd, 'guarded'), join(cwd, 'deep', 'guarded')],
    hidden: [join(cwd, 'hidden')],
  };
  for (const file of [home, ...given.readOnly, ...given.hidden].map((folder) => join(folder, 'file'))) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, CONTENT);
  }
  const env = { PATH: process.env.PATH ?? '/usr/bin:/bin', HOME: home };
  const layout =
    of === 'script' ? given : agentLayout(given, { env, programs: [], home, root: cwd, isPlanted: () => false });
  const script = checks.map(({ command }) => `if (${command}) 2>/dev/null; then echo yes; else echo no; fi`).join('\n');
  const { stdout, stderr } = await run({ of, network, mounts: arrangeMounts(of, layout) }, script, cwd, env);

  const who = of === 'agent' ? 'An agent' : 'A script';
  const answers = stdout.split('\n').slice(0, -1);
  if (answers.length !== checks.length)
    return [`${who} did not run (${stderr.trim().split('\n')[0] || 'no message'}).`];
  return checks.flatMap(({ what, isAllowed, leaves }, index) => {
    const worked = leaves ? statOf(join(cwd, leaves)) !== undefined : answers[index] === 'yes';
    return worked === isAllowed ? [] : [`${who} could ${worked ? '' : 'not '}${what}.`];
  });
}

async function run(sandbox: Confinement, script: string, cwd: string, env: Record<string, string>) {
  const output = { stdout: '', stderr: '' };
  const collect = (name: keyof typeof output) => (chunk: Buffer) => {
    output[name] += chunk;
  };
  const list = typeof sandbox.network === 'object' ? sandbox.network : undefined;
  const gateway = list && new Gateway(new Router(list, {}), () => {});
  const launch = gateway ? await routeThroughGateway(gateway, { list, sandbox, env, opensPorts: false }) : { env };
  const argv = confined(launch.sandbox ?? sandbox, cwd, [findBash(), '--norc', '-c', script, 'bash', process.execPath]);
  const shell = await spawnChild(
    { argv, cwd, env: launch.env, stdin: undefined },
    { onStdout: collect('stdout'), onStderr: collect('stderr'), listeners: launch.listeners },
  );
  const timer = setTimeout(() => process.kill(-shell.pid, 'SIGKILL'), TIMEOUT_MS);
  shell.release();
  await (await shell.exited).drained;
  clearTimeout(timer);
  await gateway?.close();
  return output;
}
