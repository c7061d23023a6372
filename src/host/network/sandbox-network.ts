import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { type AllowList, localPorts, unproxiedNames } from '../../core/network/allow-list.ts';
import { LIST_PROXY_VARIABLE, PORTS_VARIABLE, PROXY_VARIABLE } from '../../core/network/sandbox-ports.ts';
import { shellWord } from '../../core/shell/command-words.ts';
import { packagePath } from '../package.ts';
import type { Launch } from '../process/shells.ts';
import type { Confinement } from '../sandbox/confinement.ts';
import { arrangeMounts, type Mount } from '../sandbox/layout/mounts.ts';
import { commandSockets } from '../sandbox/layout/system-paths.ts';
import type { Gateway } from './gateway.ts';

/**
 * This is above the ports that Linux assigns by itself, and far from those that a step's own servers are likely to use.
 */
const FIRST_PROXY_PORT = 61_080;
/** These sockets would resolve any name for a step, and a DNS query can carry data out. */
const RESOLVERS = ['/run/nscd', '/run/avahi-daemon', '/run/systemd/resolve/io.systemd.Resolve'];
/** Runs the ssh that git would have chosen if we had not set `GIT_SSH_COMMAND`. */
const USUAL_SSH = `usual() { eval "$(git config core.sshCommand || echo '"\${GIT_SSH:-ssh}"')" '"$@"'; }; usual`;

export interface AllowListLaunch {
  list: AllowList;
  sandbox: Confinement;
  env: Record<string, string>;
  /** The command calls `openPorts` itself. */
  opensPorts: boolean;
}

type Changes = Pick<Launch, 'env' | 'sandbox' | 'listeners'>;

/** The changes to a launch that send all of its sandbox's connections through `gateway`. */
export async function routeThroughGateway(gateway: Gateway, launch: AllowListLaunch): Promise<Changes> {
  return process.platform === 'linux' ? fromNamespace(gateway, launch) : fromSharedLoopback(gateway, launch);
}

function fromNamespace(gateway: Gateway, { list, sandbox, env, opensPorts }: AllowListLaunch): Changes {
  const local = localPorts(list);
  let proxyPort = FIRST_PROXY_PORT;
  while (local.some(({ port }) => port === proxyPort)) proxyPort++;
  const ports = [proxyPort, ...local.map(({ port }) => port)];
  // The step's own variables, such as NODE_OPTIONS, are not for this program.
  const setUp = [
    `/usr/bin/env -i NODE_CHANNEL_FD=5 ${PORTS_VARIABLE}=${ports} ${program('ports')} </dev/null || exit`,
    'exec 5<&-',
    'unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE',
  ].join('\n');
  return {
    env: { ...proxied(env, list, proxyPort), ...(opensPorts && { [PORTS_VARIABLE]: String(ports) }) },
    sandbox: { ...sandbox, mounts: withoutSockets(sandbox), setUp: opensPorts ? undefined : setUp },
    listeners: [
      (server) => gateway.serveProxy(server),
      ...local.map((to) => (server: Server) => gateway.forwardPort(server, to)),
    ],
  };
}

/**
 * Hides the Unix sockets that lead out of a network namespace. An agent could see only a resolver's, and a script all.
 */
function withoutSockets({ of, mounts }: Confinement): Mount[] {
  if (of === 'agent') return mounts.filter(({ path }) => !RESOLVERS.includes(path));
  return [
    ...mounts,
    ...arrangeMounts(of, { hidden: [...RESOLVERS, ...commandSockets()] }).filter(({ as }) => as !== 'fixed'),
  ];
}

/** macOS has no network namespaces. Its sandbox lets a process connect only to the list's local ports. */
async function fromSharedLoopback(gateway: Gateway, { list, sandbox, env }: AllowListLaunch): Promise<Changes> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  gateway.serveProxy(server);
  const { port } = server.address() as AddressInfo;
  const network = { ...list, services: [...list.services, `127.0.0.1:${port}`] };
  return { env: proxied(env, list, port), sandbox: { ...sandbox, network } };
}

/** Points a step's proxy variables at the gateway. The user's own proxy, and any password in its URL, are left out. */
function proxied(env: Record<string, string>, list: AllowList, port: number): Record<string, string> {
  const proxy = `http://127.0.0.1:${port}`;
  const settings = { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, ALL_PROXY: proxy, NO_PROXY: unproxiedNames(list).join() };
  const tunnel = `ProxyCommand=${program('tunnel').replaceAll('%', '%%')} ${proxy} %h %p`;
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !PROXY_VARIABLE.test(name))),
    ...settings,
    ...Object.fromEntries(Object.entries(settings).map(([name, value]) => [name.toLowerCase(), value])),
    [LIST_PROXY_VARIABLE]: proxy,
    NODE_USE_ENV_PROXY: '1',
    GIT_SSH_COMMAND: `${env.GIT_SSH_COMMAND ?? USUAL_SSH} -o ${shellWord(tunnel)}`,
  };
}

function program(name: string): string {
  return [process.execPath, packagePath('dist', 'programs', `${name}.cjs`)].map(shellWord).join(' ');
}
