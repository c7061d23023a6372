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

/** Derives a value from the current time. The component renders again only when that value changes. */
export function useClock<T extends string | number | boolean>(read: (now: number) => T): T {
  return useSyncExternalStore(everySecond, () => read(Math.floor((Date.now() + offsetMs) / 250) * 250));
}
