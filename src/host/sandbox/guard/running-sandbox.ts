import { spawnSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { entriesOf } from '../../files/entries.ts';
import { findProgram } from '../../process/find-program.ts';
import { readProc } from '../../process/process-table.ts';

const MOUNT_TIMEOUT_MS = 20_000;

/** The id of the first process inside a sandbox. Undefined before the sandbox is set up, and after it has ended. */
export function firstProcessOf(bubblewrap: number): number | undefined {
  const [first] = childrenOf(bubblewrap);
  return first && readProc(first, 'comm')?.trim() === 'sh' ? first : undefined;
}

/** Suspends a process and its descendants. Returns a function that resumes them. */
export function pause(first: number): () => void {
  const stopped = new Set([first]);
  for (const pid of stopped) {
    signal(pid, 'SIGSTOP');
    for (const child of childrenOf(pid)) stopped.add(child);
  }
  return () => {
    for (const pid of stopped) signal(pid, 'SIGCONT');
  };
}

/** Makes a path read-only, or hides it, in a sandbox that is running. False if this host does not allow that. */
export function mountInRunningSandbox(first: number, path: string, isHidden: boolean): boolean {
  const [nsenter = 'nsenter', mount = 'mount', bwrap = 'bwrap'] = ['nsenter', 'mount', 'bwrap'].map(findProgram);
  // An ordinary user may mount only from within the sandbox's own user namespace.
  const joinUser = [bwrap, '--userns', '3', '--dev-bind', '/', '/', '--cap-add', 'ALL'];
  const [program = '', ...args] = [
    ...(process.getuid?.() === 0 ? [] : joinUser),
    ...[nsenter, '--mount=/proc/self/fd/4'],
    ...[mount, '--no-mtab', '--bind', '--read-only', isHidden ? '/dev/null' : path, path],
  ];
  const namespaces: number[] = [];
  try {
    for (const name of ['user', 'mnt']) namespaces.push(openSync(`/proc/${first}/ns/${name}`, 'r'));
    const stdio = ['ignore' as const, 'ignore' as const, 'ignore' as const, ...namespaces];
    return spawnSync(program, args, { stdio, env: {}, timeout: MOUNT_TIMEOUT_MS }).status === 0;
  } catch {
    return false;
  } finally {
    for (const fd of namespaces) closeSync(fd);
  }
}

function childrenOf(pid: number): number[] {
  return entriesOf(`/proc/${pid}/task`).flatMap(({ name }) =>
    (readProc(pid, `task/${name}/children`)?.match(/\d+/g) ?? []).map(Number),
  );
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // The process has already exited.
  }
}
