import { useSyncExternalStore } from 'react';

let offsetMs = 0;

/** A countdown goes by the server's clock, whatever this device's says. */
export function setServerTime(time: number): void {
  offsetMs = time - Date.now();
}

function everySecond(tick: () => void): () => void {
  const timer = setInterval(tick, 1000);
  return () => clearInterval(timer);
}

/** Something worked out from the time. The component is drawn again only when that changes. */
export function useClock<T extends string | number | boolean>(read: (now: number) => T): T {
  return useSyncExternalStore(everySecond, () => read(Math.floor((Date.now() + offsetMs) / 250) * 250));
}
