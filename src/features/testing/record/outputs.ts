import { readFileSync } from 'node:fs';
import { CountersignError } from '../../../core/errors.ts';
import { mapValues } from '../../../core/json/json.ts';
import type { Masker } from '../../../core/masking/mask.ts';
import { STDERR, STDOUT } from '../../../core/runs/evidence.ts';
import type { AttemptRecord } from '../../../core/runs/run-history.ts';
import type { Evidence } from '../../../host/evidence/evidence.ts';
import { isRegularFile } from '../../../host/files/files.ts';

/** What an attempt gave, with secrets masked. */
export interface Outputs {
  stdout: Buffer;
  stderr: Buffer;
  files: Record<string, Buffer>;
}

export function readOutputs(evidence: Evidence, { dir, result }: AttemptRecord, masker: Masker): Outputs {
  const log = (name: string): Buffer =>
    result?.records[name] ? readMasked(evidence.path(dir, name), masker) : Buffer.alloc(0);
  const files = mapValues(result?.files ?? {}, (file, name) => readMasked(evidence.shownPath(dir, name, file), masker));
  return { stdout: log(STDOUT), stderr: log(STDERR), files };
}

export function readMasked(path: string, masker: Masker): Buffer {
  if (!isRegularFile(path))
    throw new CountersignError('host', `${path} is missing.`, {
      code: 'evidence_damaged',
      hint: 'Record another run.',
    });
  const stream = masker.stream();
  return Buffer.concat([stream.write(readFileSync(path)), stream.end()]);
}

export function isSameOutput(a: Outputs, b: Outputs): boolean {
  const names = Object.keys({ ...a.files, ...b.files });
  return a.stdout.equals(b.stdout) && names.every((name) => b.files[name] && a.files[name]?.equals(b.files[name]));
}
