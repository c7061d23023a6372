import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, release } from 'node:os';
import { dirname, join } from 'node:path';
import { sha256 } from '../../../core/hash.ts';
import { statOf } from '../../files/files.ts';
import { underSeatbelt } from '../back-ends/seatbelt.ts';

/** Whether `doctor` has seen Seatbelt confine a process, on this version of macOS and with today's rules. */
export function hasSeatbeltPassed(): boolean {
  return statOf(recordFile()) !== undefined && readFileSync(recordFile(), 'utf8') === testedSetUp();
}

export function recordSeatbeltResult(hasPassed: boolean): void {
  mkdirSync(dirname(recordFile()), { recursive: true });
  if (hasPassed) writeFileSync(recordFile(), testedSetUp());
  else rmSync(recordFile(), { force: true });
}

function testedSetUp(): string {
  const rules = (['agent', 'script'] as const).flatMap((of) => underSeatbelt({ of, mounts: [], network: 'open' }));
  return `Darwin ${release()}\n${sha256(rules.join('\n'))}\n`;
}

function recordFile(): string {
  return join(homedir(), 'Library', 'Application Support', 'countersign', 'seatbelt-proof');
}
