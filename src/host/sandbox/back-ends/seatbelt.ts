import { localPorts } from '../../../core/network/allow-list.ts';
import type { Confinement } from '../confinement.ts';
import type { Mount } from '../layout/mounts.ts';
import agentRules from './seatbelt-agent.sb?raw';

/** This is a full path, since a step may be able to write to a folder on the PATH. */
export const SANDBOX_EXEC = '/usr/bin/sandbox-exec';

const SCRIPT_RULES = `(version 1)
(allow default)
(deny signal process-info*)
(allow signal process-info* (target same-sandbox))`;

/** Seatbelt cannot give a process a `/tmp` of its own, so this makes a folder for it, outside, and removes it afterwards. */
const WITH_OWN_TEMPORARY = `_own=$(mktemp -d "\${TMPDIR:-/tmp}/countersign-step.XXXXXX") && _own=$(cd "$_own" && pwd -P) || exit
trap 'rm -rf "$_own"' EXIT
trap : TERM INT
_sandbox=$1
shift
TMPDIR=$_own TMPPREFIX=$_own/zsh CLAUDE_CODE_TMPDIR=$_own "$_sandbox" -D "TEMPORARY=$_own" "$@"`;

/** Rules in Seatbelt's language, where the last one that matches wins. No path is in the text: each is a parameter. */
export interface Profile {
  text: string;
  parameters: Record<string, string>;
}

/**
 * The arguments to put before a command to run it under Seatbelt. `first` is shell source to run before, unconfined.
 */
export function underSeatbelt(confinement: Confinement, first = ''): string[] {
  const { text, parameters } = seatbeltProfile(confinement);
  const defined = Object.entries(parameters).flatMap(([name, path]) => ['-D', `${name}=${path}`]);
  const source = `${first}\n${confinement.of === 'agent' ? WITH_OWN_TEMPORARY : 'exec "$@"'}`;
  return ['/bin/sh', '-c', source, confinement.of, SANDBOX_EXEC, ...defined, '-p', text, '--'];
}

export function seatbeltProfile({ of, mounts, guarded = [], network }: Confinement): Profile {
  const names = new Map<string, string>();
  const parameter = (path: string): string => {
    if (!names.has(path)) names.set(path, `PATH_${names.size}`);
    return `(param "${names.get(path)}")`;
  };
  // Unlike a mount, a rule also covers what does not exist yet.
  const ofFiles = [
    ...guarded.map((path) => ({ path, rules: [`(deny file-write* (subpath ${parameter(path)}))`] })),
    ...mounts.map((mount) => ({ path: mount.path, rules: rulesFor(mount, parameter(mount.path)) })),
  ].sort((a, b) => a.path.length - b.path.length);
  const writable = mounts.flatMap(({ path, as }) => (as === 'writable' ? [parameter(path)] : []));
  const temporary = of === 'agent' ? ['(param "TEMPORARY")'] : [];
  const rules = [
    of === 'agent' ? agentRules : SCRIPT_RULES,
    ...ofFiles.flatMap(({ rules }) => rules),
    ...temporary.map((path) => `(allow file-read* file-write* (subpath ${path}))`),
    // Resolving a path needs the metadata of each folder and link on the way. This rule allows no listing or reading.
    '(allow file-read-metadata (vnode-type DIRECTORY) (vnode-type SYMLINK))',
    // Rules match by path, so renaming a file or folder would free it from its rule.
    ...mounts.map(({ path }) => `(deny file-write-unlink (literal ${parameter(path)}))`),
    ...networkRules(of, network, [...temporary, ...writable]),
  ];
  return { text: rules.join('\n'), parameters: Object.fromEntries([...names].map(([path, name]) => [name, path])) };
}

/** Seatbelt only allows and refuses. What bubblewrap would show as empty, or with other content, cannot be opened. */
function rulesFor(mount: Mount, path: string): string[] {
  if (mount.as === 'fixed' || mount.as === 'link') return [];
  const isShown = (mount.as === 'writable' || mount.as === 'read-only') && !mount.from;
  return [
    `(${isShown ? 'allow' : 'deny'} file-read* (subpath ${path}))`,
    `(${isShown && mount.as === 'writable' ? 'allow' : 'deny'} file-write* (subpath ${path}))`,
  ];
}

/**
 * Unix sockets are allowed only in `ownFolders`. Others, such as Docker's or an ssh agent's, act for whoever connects.
 */
function networkRules(of: Confinement['of'], network: Confinement['network'], ownFolders: string[]): string[] {
  if (of === 'script' && network === 'open') return [];
  const sockets = [
    '(deny network*)',
    '(allow system-socket (socket-domain AF_UNIX))',
    ...ownFolders.flatMap((folder) => [
      `(allow network-bind network-inbound (local unix-socket (subpath ${folder})))`,
      `(allow network-outbound (remote unix-socket (subpath ${folder})))`,
    ]),
  ];
  if (network === 'none') return sockets;
  if (network !== 'open')
    return [
      ...sockets,
      '(allow network-bind network-inbound (local ip "localhost:*"))',
      ...localPorts(network).map(({ port }) => `(allow network-outbound (remote ip "localhost:${port}"))`),
    ];
  return [
    ...sockets,
    '(allow system-socket)',
    '(allow network-bind network-inbound (local ip "*:*"))',
    '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
    '(allow mach-lookup (global-name-prefix "com.apple.SystemConfiguration.") (global-name "com.apple.networkd"))',
  ];
}
