import { spawnSync } from 'node:child_process';
import { findProgram } from '../../process/find-program.ts';
import { sandboxed } from '../back-end.ts';
import { BACK_END } from '../back-end-name.ts';
import { fixFor, thisLinuxHost } from './host-fix.ts';
import { hasSeatbeltPassed } from './seatbelt-record.ts';

const PROBE_TIMEOUT_MS = 20_000;
/** A worker looks again after this long, so that fixing the host needs no restart. */
const OBSTACLE_LASTS_MS = 60_000;

export interface Obstacle {
  problem: string;
  /** How to fix it on this host. It may end in a command, so nothing may follow it on its line. */
  hint: string;
}

const UNTESTED: Obstacle = {
  problem: 'Seatbelt has not been proven on this version of macOS',
  hint: 'Have it tried: countersign doctor',
};

let probed: { obstacle: Obstacle | undefined; until: number } | undefined;

/**
 * Why this host has no sandbox, or undefined if it has one. Bubblewrap may be installed and not work, so it is tried.
 */
export function sandboxObstacle(): Obstacle | undefined {
  if (!probed || performance.now() > probed.until) {
    const obstacle = probe();
    probed = { obstacle, until: obstacle ? performance.now() + OBSTACLE_LASTS_MS : Infinity };
  }
  return probed.obstacle;
}

function probe(): Obstacle | undefined {
  if (BACK_END === 'seatbelt') return hasSeatbeltPassed() ? undefined : UNTESTED;
  if (process.platform !== 'linux')
    return { problem: 'the sandbox needs Linux or macOS', hint: 'Run Countersign in a Linux virtual machine.' };
  if (!findProgram('bwrap')) return { problem: 'bubblewrap is not installed', hint: fixFor(thisLinuxHost(false)) };
  const [bwrap = '', ...args] = sandboxed({ of: 'script', network: 'open', mounts: [] }, '/');
  const { status, stderr, error } = spawnSync(bwrap, [...args, '/bin/sh', '-c', ':'], {
    encoding: 'utf8',
    stdio: ['ignore', 'ignore', 'pipe'],
    timeout: PROBE_TIMEOUT_MS,
  });
  if (status === 0) return undefined;
  return {
    problem: `bubblewrap cannot start one here (${error?.message ?? (stderr.trim().split('\n')[0] || `exit ${status}`)})`,
    hint: fixFor(thisLinuxHost(true)),
  };
}
