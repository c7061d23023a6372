import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { statOf } from '../../files/files.ts';
import { packagePath } from '../../package.ts';
import { findProgram } from '../../process/find-program.ts';
import type { Confinement } from '../confinement.ts';
import type { Mount } from '../layout/mounts.ts';
import init from './init.sh?raw';

/**
 * In a sandbox, root keeps its power over files, users and ports. It loses that over mounts, raw devices and the
 * kernel.
 */
const ROOT_CAPABILITIES = 'CHOWN DAC_OVERRIDE FOWNER FSETID KILL SETGID SETUID NET_BIND_SERVICE NET_RAW'.split(' ');

/** A regular file that the kernel lets nobody read, not even root. It is mounted read-only, so nobody can write it either. */
const WRITE_ONLY_FILE = '/proc/sys/vm/drop_caches';

/** The script's comments are dropped, since they would fill `ps` and could match a step's `pkill -f`. */
const INIT = init.replace(/^[ \t]*(#.*)?\n/gm, '');

/** The command line that runs `argv` in a sandbox, once a line arrives on fd 3. */
export function confined(confinement: Confinement, cwd: string, argv: string[]): string[] {
  const source = `${confinement.setUp ?? ''}\nread -r _ <&3 || exit\n${INIT}`;
  return [...bubblewrap(confinement), '--chdir', cwd, '--', '/bin/sh', '-c', source, confinement.of, ...argv];
}

/** The arguments to put before one of the engine's own commands, to run it in a sandbox without waiting for fd 3. */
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
    // Root must not see the host's `/dev`, since it could read the store through the disk's device.
    ...(of === 'agent' || isRoot ? ['--dev', '/dev'] : []),
    ...fixingFlags(mounts),
    ...['--proc', '/proc'],
    ...mounts.filter(({ path }) => path !== '/').flatMap(flagsFor),
    // These are made read-only last, since bubblewrap must first create the mount points inside them.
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
      return mount.isClosed ? closeFolder(path) : ['--tmpfs', path];
    case 'unreadable':
      return mount.isClosed ? closeFile(path) : ['--ro-bind', '/dev/null', path];
    case 'blank':
      return ['--ro-bind', packagePath('dist', 'blank'), path];
    case 'link':
      return ['--symlink', mount.to, path];
    case 'fixed':
      return [];
  }
}

let closedFileSource: string | undefined;

/**
 * `tar`, `grep -r` and most other programs that walk a folder pass over a device without a word, but report a regular
 * file that they cannot open. So `/dev/null` is only for a host that hides the kernel's settings, or whose kernel is old
 * enough to let that one be read.
 */
function closeFile(path: string): string[] {
  closedFileSource ??= isWriteOnly(WRITE_ONLY_FILE) ? WRITE_ONLY_FILE : '/dev/null';
  return ['--ro-bind', closedFileSource, path];
}

function isWriteOnly(path: string): boolean {
  const stats = statOf(path);
  return stats !== undefined && (stats.mode & 0o444) === 0;
}

/**
 * A folder that cannot be listed would look empty to root, and to a program that ignores that error, as Python's
 * `os.walk` does. So a closed folder holds a file that cannot be opened, and a subfolder that cannot be listed.
 */
function closeFolder(path: string): string[] {
  const perms = takesPerms() ? ['--perms', '0000'] : [];
  const marker = join(path, 'hidden-until-approved');
  return ['--tmpfs', path, ...closeFile(marker), ...perms, '--dir', `${marker}.d`];
}

let usage: string | undefined;

/** Bubblewrap has `--perms` from version 0.5. Debian 11 and RHEL 8 have 0.4. */
function takesPerms(): boolean {
  usage ??= spawnSync(findProgram('bwrap') ?? 'bwrap', ['--help'], { encoding: 'utf8' }).stdout;
  return /--perms\b/.test(usage);
}

/**
 * Stops the `fixed` folders from being renamed. The kernel refuses to rename a folder that is a mount point, whichever
 * path it was mounted through. So the host is bound a second time, at `/proc`, the mounts are made in there, and the
 * real `/proc` then covers them. A mount at the folder's usual path would stop files from being renamed into and out of
 * it.
 */
function fixingFlags(mounts: Mount[]): string[] {
  const deepestFirst = mounts.filter(({ as }) => as === 'fixed').sort((a, b) => b.path.length - a.path.length);
  if (deepestFirst.length === 0) return [];
  return ['--bind', '/', '/proc', ...deepestFirst.flatMap(({ path }) => ['--tmpfs', `/proc${path}`])];
}
