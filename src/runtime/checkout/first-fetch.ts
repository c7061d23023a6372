import { once } from 'node:events';
import { join } from 'node:path';
import { latch } from '../../core/latch.ts';
import { statOf } from '../../host/files/files.ts';

/** The checkouts of this process that are filling a new shared copy, by the copy's folder. */
const firstFetches = new Map<string, Promise<void>>();

/**
 * Waits while another checkout fills a new shared copy, so that parallel items do not each download the whole remote.
 * This only saves work: fetches that overlap are safe. Call the returned function when the checkout has ended.
 */
export async function waitForFirstFetch(shared: string, signal: AbortSignal): Promise<() => Promise<void>> {
  const running = firstFetches.get(shared);
  if (running && !signal.aborted) await Promise.race([running, once(signal, 'abort')]);
  if (running || statOf(join(shared, 'packed-refs'))) return async () => {};

  const { opened: fetch, open: release } = latch();
  firstFetches.set(shared, fetch);
  return async () => {
    if (firstFetches.get(shared) === fetch) firstFetches.delete(shared);
    release();
  };
}
