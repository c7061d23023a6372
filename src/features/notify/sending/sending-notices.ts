import type { App } from '../../../app/app.ts';
import type { Log } from '../../../core/log.ts';
import { tellOfDisk } from '../raising/low-disk.ts';
import { hasNotices } from '../store.ts';
import type { Courier } from './courier.ts';

const LOOK_MS = 200;

const couriers = new WeakMap<App, Promise<Courier> | 'worker'>();

/** Says that this process has a worker, which sends its notices. */
export function leaveNoticesToWorker(app: App): void {
  couriers.set(app, 'worker');
}

/** Sends notices while some work goes on, and once more when it is over. Their trouble is never the work's. */
export async function sendingNotices<T>(app: App, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  if (couriers.get(app) === 'worker') return work();
  let last = Promise.resolve();
  const look = (act: 'start' | 'finish'): Promise<void> => {
    last = last
      .then(async () => {
        if (await hasNotices(app.store.db)) await (await courierOf(app))[act](signal);
      })
      // Whatever is wrong with the store or the settings, the work meets it too, and the notices keep.
      .catch(() => {});
    return last;
  };
  const timer = setInterval(look, LOOK_MS, 'start');
  try {
    return await work();
  } finally {
    clearInterval(timer);
    // With no scheduler, this is when the disk is looked at.
    await tellOfDisk(app).catch(() => {});
    await look('finish');
  }
}

function courierOf(app: App): Promise<Courier> {
  const known = couriers.get(app);
  if (known instanceof Promise) return known;
  const log: Log = (level, _, message) => level !== 'info' && app.warn(message);
  const courier = import('./courier.ts').then(({ Courier }) => new Courier(app, log));
  couriers.set(app, courier);
  return courier;
}
