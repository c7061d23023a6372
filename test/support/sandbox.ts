import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { isRunning } from './wait.ts';

export const HAS_SANDBOX =
  spawnSync('bwrap', ['--unshare-pid', '--dev-bind', '/', '/', '--proc', '/proc', 'true']).status === 0;

/** Whether a test can have a small disk of its own, under `unshare -Urm`. */
export function canMount() {
  return spawnSync('unshare', ['-Urm', 'mount', '-t', 'tmpfs', 'none', '/mnt']).status === 0;
}

/** The processes that were started with `exec -a NAME`. The ids that a sandboxed step sees are not the host's. */
export function processesNamed(name: string) {
  return processesWhere('cmdline', (text) => text.startsWith(`${name}\0`));
}

/** The processes with some text in their environment. */
export function processesWith(part: string) {
  return processesWhere('environ', (text) => text.includes(part));
}

function processesWhere(file: string, matches: (text: string) => boolean) {
  const isMatch = (pid: number) => {
    try {
      return matches(readFileSync(`/proc/${pid}/${file}`, 'utf8'));
    } catch {
      return false;
    }
  };
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && isMatch(pid) && isRunning(pid));
}
