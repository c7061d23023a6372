import { chmodSync, copyFileSync, mkdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isRegularFile } from '../../host/files/files.ts';
import type { TurnOptions } from './turn.ts';

const OWNER_WRITES = 0o200;

/** Starts a turn's output folder with the files that the step had made when it last stopped to ask. */
export function copyYieldedFiles({ run, visit, folder }: TurnOptions): void {
  const yielded = visit.own.attempts.findLast(({ result }) => result?.status === 'yielded');
  if (!yielded?.result) return;
  for (const name of Object.keys(yielded.result.files)) {
    const from = join(run.runtime.evidence.outputDir(yielded), name);
    const to = join(folder.outputDir, name);
    if (!isRegularFile(from)) continue;
    mkdirSync(dirname(to), { recursive: true });
    copyFileSync(from, to);
    chmodSync(to, statSync(from).mode | OWNER_WRITES);
  }
}
