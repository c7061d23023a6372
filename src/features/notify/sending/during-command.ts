import type { Log } from '../../../core/log.ts';
import type { Store } from '../../../host/store/store.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { tellOfDisk } from '../sources/low-disk.ts';
import { hasNotices } from '../store.ts';
import type { Courier } from './sender.ts';

const LOOK_MS = 200;

const couriers = new WeakMap<Store, Promise<Courier> | 'worker'>();

/** Says that this process has a worker, which sends its notices. */
export function leaveNoticesToWorker({ store }: Runtime): void {
  couriers.set(store, 'worker');
}

/** Sends notices while a command works. The function that it gives sends them once more, and stops. */
export function startSending(runtime: Runtime, signal: AbortSignal | undefined): () => Promise<void> {
  if (couriers.get(runtime.store) === 'worker') return async () => {};
  let last = Promise.resolve();
  const look = (act: 'start' | 'finish'): Promise<void> => {
    last = last
      .then(async () => {
        if (await hasNotices(runtime.store.db)) await (await courierOf(runtime))[act](signal);
      })
      // Whatever is wrong with the store or the settings, the command meets it too, and the notices stay in the outbox.
      .catch(() => {});
    return last;
  };
  const timer = setInterval(look, LOOK_MS, 'start');
  return async () => {
    clearInterval(timer);
    // With no worker, this is when the disk is looked at.
    await tellOfDisk(runtime).catch(() => {});
    await look('finish');
  };
}

function courierOf(runtime: Runtime): Promise<Courier> {
  const known = couriers.get(runtime.store);
  if (known instanceof Promise) return known;
  const log: Log = (level, _, message) => level !== 'info' && runtime.warn(message);
  const courier = import('./sender.ts').then(({ Courier }) => new Courier(runtime, log));
  couriers.set(runtime.store, courier);
  return courier;
}
