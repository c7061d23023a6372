import { useEffect, useState } from 'react';
import type { Parsed } from './parse.worker.ts';

const TIMEOUT_MS = 8000;

let idle: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

/**
 * Parses in a worker, because text can be written to keep a parser busy for hours. Undefined until it is done, and
 * null if it failed or took too long.
 */
export function useParsed<Format extends keyof Parsed>(
  format: Format,
  text: string,
): Parsed[Format] | null | undefined {
  const [result, setResult] = useState<{ text: string; parsed: Parsed[Format] | null }>();
  useEffect(() => {
    let isWanted = true;
    queue = queue.then(async () => isWanted && setResult({ text, parsed: await parse(format, text) }));
    return () => {
      isWanted = false;
    };
  }, [format, text]);
  return result?.text === text ? result.parsed : undefined;
}

function parse<Format extends keyof Parsed>(format: Format, text: string): Promise<Parsed[Format] | null> {
  const worker = idle ?? new Worker(new URL('./parse.worker.ts', import.meta.url), { type: 'module' });
  idle = undefined;
  return new Promise((resolve) => {
    const giveUp = (): void => {
      clearTimeout(timer);
      worker.terminate();
      resolve(null);
    };
    const timer = setTimeout(giveUp, TIMEOUT_MS);
    worker.onerror = giveUp;
    worker.onmessageerror = giveUp;
    worker.onmessage = ({ data }) => {
      clearTimeout(timer);
      idle = worker;
      resolve(data);
    };
    worker.postMessage({ format, text });
  });
}
