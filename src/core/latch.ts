export interface Latch {
  /** Resolves when `open` is first called. */
  opened: Promise<void>;
  open: () => void;
}

/** A promise that other code resolves. Node 20 has no `Promise.withResolvers`. */
export function latch(): Latch {
  let open = (): void => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}
