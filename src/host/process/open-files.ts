import { constants, type Stats, statSync } from 'node:fs';
import { entriesOf } from '../files/entries.ts';
import { attemptOf, readProc } from './process-table.ts';

/** Identifies a file by whichever path it is reached, since a sandbox may mount it elsewhere. */
export function fileIdentity({ dev, ino }: Stats): string {
  return `${dev}:${ino}`;
}

/**
 * Returns a function that lists the files that steps on this machine have open for writing. Only Linux shows them. The
 * other processes are sorted out here, so that the function itself is quick.
 */
export function watchStepsOpenFiles(): () => Set<string> {
  const pids = (): number[] => entriesOf('/proc').flatMap(({ name }) => Number(name) || []);
  const others = new Set(pids().filter((pid) => attemptOf(pid) === undefined));
  return () => new Set(pids().flatMap((pid) => (others.has(pid) ? [] : openForWriting(pid))));
}

function openForWriting(pid: number): string[] {
  return entriesOf(`/proc/${pid}/fd`).flatMap(({ name: fd }) => {
    const [, flags = '0'] = /^flags:\s*(\d+)/m.exec(readProc(pid, `fdinfo/${fd}`) ?? '') ?? [];
    if ((Number.parseInt(flags, 8) & (constants.O_WRONLY | constants.O_RDWR)) === 0) return [];
    try {
      return fileIdentity(statSync(`/proc/${pid}/fd/${fd}`));
    } catch {
      // The process has closed the file, or has ended.
      return [];
    }
  });
}
