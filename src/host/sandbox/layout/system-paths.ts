import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { StepError } from '../../../core/errors.ts';

/**
 * The programs, libraries and public settings that every agent sees. `/var`, `/run`, `/opt`, `/srv` and mounted disks
 * contain data, so they are left out.
 */
export const SYSTEM_FOLDERS = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/sys'],
  ...['/nix/store', '/gnu/store', '/snap', '/run/current-system', '/run/opengl-driver'],
  ...['/var/cache/fontconfig', '/var/lib/ca-certificates', '/var/lib/dpkg', '/var/lib/texmf'],
  // These are needed to look up users and hosts. The last two are often links into `/run`.
  ...['/run/nscd', '/var/lib/sss/mc', '/etc/resolv.conf', '/etc/hosts'],
];

const SETTINGS_FOLDERS = ['/etc', '/usr/local/etc'];
/** How long a search is cached. `/etc` has hundreds of files, and a worker may start several turns in a second. */
const CACHE_MS = 10_000;
const SYSTEM_PATH = '/usr/bin:/bin:/run/current-system/sw/bin';

let cached: { at: number; paths: string[] } | undefined;

/** The system's settings that not every user may read, such as `/etc/shadow` and ssh's host keys. */
export function privateSettings(): string[] {
  const now = performance.now();
  if (!cached || now - cached.at > CACHE_MS) cached = { at: now, paths: findPrivate() };
  return cached.paths;
}

/**
 * `find` is several times faster at this than Node. Its exit code is ignored, since it fails on any unreadable folder.
 */
function findPrivate(): string[] {
  const test = '( -type d ! -perm -001 -o -type f ! -perm -004 ) -prune -print0'.split(' ');
  const { stdout, error } = spawnSync('find', ['-H', ...SETTINGS_FOLDERS, ...test], { env: { PATH: SYSTEM_PATH } });
  if (error) throw new StepError(`"find" did not run (${error.message}). Install it: an agent's sandbox needs it.`);
  return stdout.toString().split('\0').filter(Boolean);
}

/** Through WSL's sockets a process starts a Windows program, which no Linux sandbox confines. */
export const WINDOWS_SOCKETS = '/run/WSL';

/** The sockets that would run a command outside the sandbox. They stay hidden if a step is granted a folder around them. */
export function commandSockets(): string[] {
  const session = `/run/user/${process.getuid?.()}`;
  return [
    ...['/run/docker.sock', '/run/podman', '/run/containerd', '/run/dbus', '/run/systemd/private', WINDOWS_SOCKETS],
    ...['bus', 'systemd', 'docker.sock', 'podman'].map((name) => join(session, name)),
  ];
}
