import type { Log } from '../../../core/log.ts';
import type { Store } from '../../../host/store/store.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { announceOverdue } from '../sources/batches.ts';
import { checkDiskSpace } from '../sources/low-disk.ts';
import { hasNotices } from '../store.ts';
import type { NoticeSender } from './sender.ts';

const POLL_MS = 200;

const senders = new WeakMap<Store, Promise<NoticeSender> | 'worker'>();

/** Notes that this process has a worker, so that commands leave the sending to it. */
export function leaveNoticesToWorker({ store }: Runtime): void {
  senders.set(store, 'worker');
}

/** Sends notices in the background while a command runs. The returned function sends any that remain, and stops. */
export function startSending(runtime: Runtime, signal: AbortSignal | undefined): () => Promise<void> {
  if (senders.get(runtime.store) === 'worker') return async () => {};
  let last = Promise.resolve();
  const poll = (act: 'start' | 'finish'): Promise<void> => {
    last = last
      .then(async () => {
        await announceOverdue(runtime);
        if (await hasNotices(runtime.store.db)) await (await senderFor(runtime))[act](signal);
      })
      // The command itself reports any error in the store or the settings, and the notices stay in the outbox.
      .catch(() => {});
    return last;
  };
  const timer = setInterval(poll, POLL_MS, 'start');
  return async () => {
    clearInterval(timer);
    // Without a worker, the end of a command is the only chance to check the disk.
    await checkDiskSpace(runtime).catch(() => {});
    await poll('finish');
  };
}

function senderFor(runtime: Runtime): Promise<NoticeSender> {
  const known = senders.get(runtime.store);
  if (known instanceof Promise) return known;
  const log: Log = (level, _, message) => level !== 'info' && runtime.warn(message);
  const sender = import('./sender.ts').then(({ NoticeSender }) => new NoticeSender(runtime, log));
  senders.set(runtime.store, sender);
  return sender;
}
