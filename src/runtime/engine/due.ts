import { hasTimersOrLocks } from '../../host/store/records/due.ts';
import type { Runtime } from '../runtime.ts';

/**
 * Settles the timers and locks that are due, and returns true if there were any. It starts no step, so every command
 * can call it. Several processes may call it at once, and each item is still handled only once.
 */
export async function tick(runtime: Runtime): Promise<boolean> {
  // A run calls this ten times a second, and there is usually nothing to check.
  return (await hasTimersOrLocks(runtime.store.db)) && (await import('./settle-due.ts')).settleDue(runtime);
}
