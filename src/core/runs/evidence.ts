/** The size and hash of a file in the evidence folder. */
export interface Fingerprint {
  bytes: number;
  hash: string;
}

/** A file that the engine writes for an attempt, such as a log. Secrets are masked as it is written. */
export interface RecordFile extends Fingerprint {
  /** Set if a secret was masked in it. */
  masked?: true;
}

export interface OutputFile extends Fingerprint {
  /** Set if the file contains a secret. It is the hash of the masked copy, which is shown in place of the file. */
  masked?: string;
  /** For each masked piece of text, the names of the secrets that contain it. Release 0.1.0 did not record this. */
  secrets?: string[][];
}

/**
 * Whether a file contains a secret that is not in `given`. A step that has only those secrets then sees the masked
 * copy.
 */
export function hasOtherSecrets({ masked, secrets }: OutputFile, given: string[]): boolean {
  return masked !== undefined && !secrets?.every((names) => names.some((name) => given.includes(name)));
}

/**
 * The text that masking removed from a log or an event, encrypted in a file of evidence. The key is only in the
 * journal, so neither the evidence nor the journal reveals a secret alone, and no sandbox needs to hide the file.
 */
export interface Original {
  path: string;
  hash: string;
  key: string;
}

/** The files that an attempt produced, with their hashes. Scripts and agents share this shape. */
export interface Sealed {
  /** The output folder's files, by path. */
  files: Record<string, OutputFile>;
  /** The engine's own files beside that folder, by name: `stdout.log`, `stderr.log`, `prompt.md` and so on. */
  records: Record<string, RecordFile>;
  /** The text that was masked in `stdout.log`. It is restored when an expression reads the output. */
  stdoutCuts?: Original | undefined;
  /**
   * Set if the output folder has files that `files` does not list, because there were too many or some could not be
   * read.
   */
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
