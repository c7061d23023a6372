import { spawnSync } from 'node:child_process';
import { findProgram } from '../process/find-program.ts';
import { sandboxed } from './bubblewrap.ts';

const PROBE_TIMEOUT_MS = 20_000;

export interface Obstacle {
  problem: string;
  hint: string;
}

let probed: { obstacle: Obstacle | undefined } | undefined;

/** Why there is no sandbox on this host, if there is none. Being installed proves little, so it starts one to see. */
export function sandboxObstacle(): Obstacle | undefined {
  probed ??= { obstacle: probe() };
  return probed.obstacle;
}

function probe(): Obstacle | undefined {
  if (process.platform !== 'linux') {
    return { problem: 'the sandbox needs Linux', hint: 'Run Countersign in a Linux virtual machine.' };
  }
  if (!findProgram('bwrap')) {
    return { problem: 'bubblewrap is not installed', hint: 'Install it, as with "apt install bubblewrap".' };
  }
  const [bwrap = '', ...args] = sandboxed({ of: 'script', network: 'open', mounts: [] }, '/');
  const { status, stderr, error } = spawnSync(bwrap, [...args, '/bin/sh', '-c', ':'], {
    encoding: 'utf8',
    stdio: ['ignore', 'ignore', 'pipe'],
    timeout: PROBE_TIMEOUT_MS,
  });
  if (status === 0) return undefined;
  return {
    problem: `bubblewrap cannot start one here (${error?.message ?? (stderr.trim().split('\n')[0] || `exit ${status}`)})`,
    hint: 'Allow this user to create namespaces. Containers and AppArmor often forbid it.',
  };
}
