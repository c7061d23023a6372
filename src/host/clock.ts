import { execFileSync } from 'node:child_process';
import { uptime } from 'node:os';
import type { Clock } from '../core/time/clock.ts';
import { readProc } from './process/process-table.ts';

let bootId: string | undefined;

export const systemClock: Clock = {
  now: () => Date.now(),
  uptime() {
    bootId ??= readBootId();
    return bootId ? { bootId, ms: Math.round(uptime() * 1000) } : undefined;
  },
};

/** Returns empty text if the system has no boot id, or does not allow it to be read. */
function readBootId(): string {
  if (process.platform !== 'darwin') return readProc('sys', 'kernel/random/boot_id')?.trim() ?? '';
  try {
    return execFileSync('/usr/sbin/sysctl', ['-n', 'kern.bootsessionuuid'], { encoding: 'utf8', stdio: 'pipe' }).trim();
  } catch {
    return '';
  }
}
