/** Facts about a file. The file itself is in the evidence folder. */
export interface Fingerprint {
  bytes: number;
  hash: string;
}

/** One of the engine's own files. It is masked as it is written. */
export interface RecordFile extends Fingerprint {
  /** Set if a secret was masked in it. */
  masked?: true;
}

export interface OutputFile extends Fingerprint {
  /** Set if the file holds a secret: the hash of the masked copy, which is the one that is shown. */
  masked?: string;
  /** For each thing that was masked, the names of the secrets that it is a part of. Release 0.1.0 did not record it. */
  secrets?: string[][];
}

/** Whether a file holds a secret beyond the named ones, so that whoever was given only those gets its masked copy. */
export function hasOtherSecrets({ masked, secrets }: OutputFile, given: string[]): boolean {
  return masked !== undefined && !secrets?.every((names) => names.some((name) => given.includes(name)));
}

/**
 * What masking took out of a log or an event, encrypted in a file of evidence. Only the journal has the key, so
 * neither the evidence nor the journal gives a secret away alone, and no sandbox needs to hide the file.
 */
export interface Original {
  path: string;
  hash: string;
  key: string;
}

/** What an attempt left, in one shape for scripts and agents alike. */
export interface Sealed {
  /** The output folder's files, by path. */
  files: Record<string, OutputFile>;
  /** The engine's own files beside that folder, by name: `stdout.log`, `stderr.log`, `prompt.md` and so on. */
  records: Record<string, RecordFile>;
  /** What was masked in `stdout.log`, which expressions get back. */
  stdoutCuts?: Original | undefined;
  /** Set if the output folder holds more than `files` lists, because there were too many or some could not be read. */
  incomplete?: true;
}

/** Something that an attempt was given: a file, a folder or an earlier step's output. */
export interface InputFingerprint {
  type: 'file' | 'step';
  /** A path from the workflow's folder, or the step's address. */
  name: string;
  /** Null if there is no such file. */
  hash: string | null;
}

export interface CheckResult {
  check: string;
  passed: boolean;
  detail?: string;
}

export const STDOUT = 'stdout.log';
export const STDERR = 'stderr.log';
export const STDIN = 'stdin.txt';
export const PROMPT = 'prompt.md';
