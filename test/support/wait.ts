import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

const PATIENCE_MS = 90_000;

/** Resolves with the first truthy value that `probe` gives. */
export async function until<T>(probe: () => T | Promise<T>, what = String(probe)) {
  const began = performance.now();
  for (let pause = 10; performance.now() - began < PATIENCE_MS; pause = Math.min(pause * 1.5, 250)) {
    const value = await probe();
    if (value) return value;
    await delay(pause);
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** A zombie runs nothing, and in a container there may be no init to remove it. */
export function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
