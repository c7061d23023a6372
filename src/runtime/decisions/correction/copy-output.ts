import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Correction } from '../../../core/decisions/answers.ts';
import type { Masker } from '../../../core/masking/mask.ts';
import { type Fingerprint, type OutputFile, STDOUT } from '../../../core/runs/evidence.ts';
import type { AttemptRecord } from '../../../core/runs/run-history.ts';
import { type Evidence, MASKED_FOLDER, OUTPUT_FOLDER } from '../../../host/evidence/evidence.ts';
import { EvidenceFile } from '../../../host/evidence/evidence-file.ts';
import { CutsFile, newKey, STDOUT_CUTS } from '../../../host/evidence/originals.ts';
import { fingerprint, isRegularFile, statOf, sync, walk } from '../../../host/files/files.ts';
import { withSecrets } from './text.ts';

/** A copy of an attempt's output into `dir`, in which `text` replaces the output file `file`, or else the stdout. */
export interface OutputCopy {
  evidence: Evidence;
  attempt: AttemptRecord;
  dir: string;
  file: string | undefined;
  text: string;
  masker: Masker;
}

/** What is not replaced is copied with its masked form, since this process may not know every secret that the step had. */
export async function copyOutput(copy: OutputCopy): Promise<Pick<Correction, 'files' | 'records' | 'stdoutCuts'>> {
  const { evidence, attempt, dir, file } = copy;
  mkdirSync(evidence.outputDir({ dir }), { recursive: true });
  const output = evidence.outputDir(attempt);
  const files: [string, OutputFile][] = [];
  for (const { path, entry } of statOf(output) ? walk(output) : [])
    if (entry.isFile()) files.push([path, await (path === file ? replaceFile : keepFile)(copy, path)]);
  const stdout = file === undefined ? replaceStdout(copy) : await keepStdout(copy);
  evidence.syncFolders(dir);
  return { files: Object.fromEntries(files), ...stdout };
}

async function keepFile(copy: OutputCopy, name: string): Promise<OutputFile> {
  const sealed = copy.attempt.result?.files[name];
  const masked = sealed?.masked && (await put(copy, `${MASKED_FOLDER}/${name}`)).hash;
  const real = await put(copy, `${OUTPUT_FOLDER}/${name}`);
  return masked ? { ...sealed, ...real, masked } : real;
}

async function replaceFile(copy: OutputCopy, name: string): Promise<OutputFile> {
  const { evidence, attempt, text, masker } = copy;
  const sealed = attempt.result?.files[name];
  const path = `${OUTPUT_FOLDER}/${name}`;
  const real = withSecrets(text, sealed?.masked && readFileSync(evidence.path(attempt.dir, path), 'utf8'), masker);
  if (real === text) return put(copy, path, text);
  // The masked copy is written first, so that the real file is never there without one.
  const { hash: masked } = await put(copy, `${MASKED_FOLDER}/${name}`, text);
  return { ...sealed, ...(await put(copy, path, real)), masked };
}

async function keepStdout(copy: OutputCopy): Promise<Pick<Correction, 'records' | 'stdoutCuts'>> {
  const { evidence, attempt, dir } = copy;
  if (!isRegularFile(evidence.path(attempt.dir, STDOUT))) return { records: {} };
  const { records, stdoutCuts } = attempt.result ?? {};
  if (stdoutCuts) await put(copy, STDOUT_CUTS);
  return {
    records: { [STDOUT]: { ...records?.[STDOUT], ...(await put(copy, STDOUT)) } },
    stdoutCuts: stdoutCuts && { ...stdoutCuts, path: `${dir}/${STDOUT_CUTS}` },
  };
}

function replaceStdout({
  evidence,
  attempt,
  dir,
  text,
  masker,
}: OutputCopy): Pick<Correction, 'records' | 'stdoutCuts'> {
  const real = withSecrets(text, attempt.result?.stdoutCuts && evidence.text(attempt), masker);
  const [path, key] = [`${dir}/${STDOUT_CUTS}`, newKey()];
  const cuts = new CutsFile(evidence.path(path), key);
  const mask = masker.stream((found) => cuts.write(found));
  const log = new EvidenceFile(evidence.path(dir, STDOUT), mask).write(real).close();
  const hash = cuts.file.close()?.hash;
  return { records: log ? { [STDOUT]: log } : {}, stdoutCuts: hash ? { path, hash, key } : undefined };
}

/** Copies one of the attempt's files with its mode or, if `text` is given, writes that in its place. */
function put({ evidence, attempt, dir }: OutputCopy, path: string, text?: string): Promise<Fingerprint> {
  const [source, target] = [evidence.path(attempt.dir, path), evidence.path(dir, path)];
  mkdirSync(dirname(target), { recursive: true });
  if (text === undefined) copyFileSync(source, target);
  else writeFileSync(target, text, { mode: statOf(source)?.mode ?? 0o644 });
  sync(target);
  evidence.syncFolders(dirname(`${dir}/${path}`));
  return fingerprint(target);
}
