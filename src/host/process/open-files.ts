import { constants, type Stats, statSync } from 'node:fs';
import { entriesOf } from '../files/entries.ts';
import { isInside } from '../files/files.ts';
import { attemptOf, readProc } from './process-table.ts';

/** The files that are open for writing, by `fileIdentity`. A file is `appended` to if every writer only adds to its end. */
export type OpenFiles = Map<string, 'appended' | 'written'>;

/** Identifies a file by whichever path it is reached, since a sandbox may mount it elsewhere. */
export function fileIdentity({ dev, ino }: Stats): string {
  return `${dev}:${ino}`;
}

/**
 * Returns a function that lists the files that the steps of some runs have open on this machine. Only Linux shows them.
 * The other processes are sorted out here, so that the function itself is quick.
 */
export function watchStepsOpenFiles(runDirs: string[]): () => OpenFiles {
  const pids = (): number[] => entriesOf('/proc').flatMap(({ name }) => Number(name) || []);
  const isOfRuns = (attempt: string | undefined): boolean => !!attempt && runDirs.some((dir) => isInside(dir, attempt));
  const others = new Set(pids().filter((pid) => !isOfRuns(attemptOf(pid))));
  return () => {
    const open: OpenFiles = new Map();
    for (const pid of pids()) if (!others.has(pid)) addOpenFiles(open, pid);
    return open;
  };
}

function addOpenFiles(open: OpenFiles, pid: number): void {
  for (const { name: fd } of entriesOf(`/proc/${pid}/fd`)) {
    const [, octal = '0'] = /^flags:\s*(\d+)/m.exec(readProc(pid, `fdinfo/${fd}`) ?? '') ?? [];
    const flags = Number.parseInt(octal, 8);
    if ((flags & (constants.O_WRONLY | constants.O_RDWR)) === 0) continue;
    try {
      const file = fileIdentity(statSync(`/proc/${pid}/fd/${fd}`));
      if (open.get(file) !== 'written') open.set(file, flags & constants.O_APPEND ? 'appended' : 'written');
    } catch {
      // The process has closed the file, or has ended.
    }
  }
}
