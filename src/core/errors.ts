import type { Problem } from './yaml/problem.ts';

/** Why an operation did not happen. Each front end maps these to its exit codes or HTTP statuses. */
export type ErrorKind = 'usage' | 'definition' | 'not_found' | 'refused' | 'host';

interface Details {
  /** A stable name for programs to match on. Defaults to the kind. */
  code?: string;
  /** What the user can do to fix the problem. */
  hint?: string | undefined;
  problems?: Problem[];
}

/** An error that the user can fix, in their project or on their machine. Any other error is a bug in Countersign. */
export class CountersignError extends Error {
  readonly kind: ErrorKind;
  readonly code: string;
  readonly hint: string | undefined;
  readonly problems: Problem[];

  constructor(kind: ErrorKind, message: string, details: Details = {}) {
    super(message);
    this.kind = kind;
    this.code = details.code ?? kind;
    this.hint = details.hint;
    this.problems = details.problems ?? [];
  }
}

/** An error that fails one step, and whose cause the workflow's author can fix. */
export class StepError extends Error {}

export function refusal(code: string, message: string, hint?: string): CountersignError {
  return new CountersignError('refused', message, { code, hint });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or SQLite error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** A step did not start because this machine has no sandbox. Neither the step nor its agent is at fault. */
export class NoSandbox extends StepError {}
