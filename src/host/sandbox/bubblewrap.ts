import type { Network } from '../../core/network/allow-list.ts';
import { packagePath } from '../package.ts';
import { findProgram } from '../process/find-program.ts';
import init from './init.sh?raw';
import type { Mount } from './mounts.ts';

/** What root keeps: its power over files, users and ports, and none over mounts, raw devices or the kernel. */
const ROOT_CAPABILITIES = 'CHOWN DAC_OVERRIDE FOWNER FSETID KILL SETGID SETUID NET_BIND_SERVICE NET_RAW'.split(' ');

/** The script's comments are dropped, since they would fill `ps` and could match a step's `pkill -f`. */
const INIT = init.replace(/^[ \t]*(#.*)?\n/gm, '');

/** One process's sandbox. Where no mount says otherwise, a script has the host as its user does, and an agent has nothing. */
export interface Confinement {
  of: 'script' | 'agent';
  mounts: Mount[];
  /** What defines the project, whether or not it exists. It may not create, change or remove these, but for deeper `mounts`. */
  guarded?: string[] | undefined;
  /** The folders that a script means to remove or rename, which it can do only in the real folder around them. */
  removes?: string[] | undefined;
  /** Behind a list, a process connects only to the list's `localPorts`, one of which is the proxy's by the time it starts. */
  network: Network;
  /** Shell source of our own, which runs in the sandbox while it waits to be released. */
  setUp?: string | undefined;
  /** Variables that name what it is shown. The step's own win over them. */
  env?: Record<string, string> | undefined;
}

/** The command line that runs `argv` in a sandbox, once a line arrives on fd 3. */
export function confined(confinement: Confinement, cwd: string, argv: string[]): string[] {
  const source = `${confinement.setUp ?? ''}\nread -r _ <&3 || exit\n${INIT}`;
  return [...bubblewrap(confinement), '--chdir', cwd, '--', '/bin/sh', '-c', source, confinement.of, ...argv];
}

/** What to put before a command of the engine's own, to run it in a sandbox at once. */
export function sandboxed(confinement: Confinement, cwd: string): string[] {
  return [...bubblewrap(confinement), '--new-session', '--chdir', cwd, '--'];
}

function bubblewrap({ of, mounts, network }: Confinement): string[] {
  const isRoot = process.getuid?.() === 0;
  return [
    findProgram('bwrap') ?? 'bwrap',
    ...['--unshare-pid', '--as-pid-1', '--die-with-parent'],
    ...(network === 'open' ? [] : ['--unshare-net']),
    ...(isRoot ? ['--cap-drop', 'ALL', ...ROOT_CAPABILITIES.flatMap((name) => ['--cap-add', `CAP_${name}`])] : []),
    ...(of === 'agent' ? [] : [isRoot ? '--bind' : '--dev-bind', '/', '/']),
    // A grant of `/` must not cover the sandbox's own `/dev` and `/proc`.
    ...mounts.filter(({ path }) => path === '/').flatMap(flagsFor),
    // Root could read the store from the disk's own device.
    ...(of === 'agent' || isRoot ? ['--dev', '/dev'] : []),
    ...fixingFlags(mounts),
    ...['--proc', '/proc'],
    ...mounts.filter(({ path }) => path !== '/').flatMap(flagsFor),
    // Last, since bubblewrap makes the places for deeper mounts in these.
    ...mounts.flatMap(({ path, as }) => (as === 'empty' ? ['--remount-ro', path] : [])),
    ...(of === 'agent' && !mounts.some(({ path }) => path === '/') ? ['--remount-ro', '/'] : []),
  ];
}

function flagsFor(mount: Mount): string[] {
  const { path } = mount;
  switch (mount.as) {
    case 'writable':
      return ['--bind-try', mount.from ?? path, path];
    case 'read-only':
      // If the copy has gone, the sandbox must fail rather than show the original.
      return mount.from ? ['--ro-bind', mount.from, path] : ['--ro-bind-try', path, path];
    case 'scratch':
    case 'empty':
      return ['--tmpfs', path];
    case 'unreadable':
      return ['--ro-bind', '/dev/null', path];
    case 'blank':
      return ['--ro-bind', packagePath('dist', 'blank'), path];
    case 'link':
      return ['--symlink', mount.to, path];
    case 'fixed':
      return [];
  }
}

/**
 * The kernel refuses to rename a folder that has a mount on it, by whichever path the mount was made. These are made in
 * a second copy of the host, which `/proc` then covers. At the folder's own path, a mount would stop files from being
 * renamed into and out of it.
 */
function fixingFlags(mounts: Mount[]): string[] {
  const deepestFirst = mounts.filter(({ as }) => as === 'fixed').sort((a, b) => b.path.length - a.path.length);
  if (deepestFirst.length === 0) return [];
  return ['--bind', '/', '/proc', ...deepestFirst.flatMap(({ path }) => ['--tmpfs', `/proc${path}`])];
}
