import { explainHostError } from '../../../app/app.ts';
import type { ErrorKind } from '../../../core/errors.ts';
import type { Problem } from '../../../core/yaml/problem.ts';

/** An error that is specific to HTTP, with its status code. */
export class HttpError extends Error {
  readonly status: number;
  readonly code: string;
  readonly hint: string | undefined;
  readonly headers: Record<string, string>;

  constructor(
    status: number,
    code: string,
    message: string,
    { hint, headers = {} }: { hint?: string | undefined; headers?: Record<string, string> } = {},
  ) {
    super(message);
    this.status = status;
    this.code = code;
    this.hint = hint;
    this.headers = headers;
  }
}

export interface Failure {
  status: number;
  headers: Record<string, string>;
  /** The same as a command prints with `--json`. */
  error: { code: string; message: string; hint: string | null; problems: Problem[] };
}

const STATUS_FOR_ERROR: Record<ErrorKind, number> = {
  usage: 400,
  not_found: 404,
  refused: 409,
  definition: 422,
  host: 503,
};

/** These errors are about who the caller is, so retrying cannot help. They get 403. */
const FORBIDDEN = new Set([
  'from_step',
  'person_required',
  'agent_required',
  'program_required',
  'own_work',
  'not_approver',
  'channel',
]);

/** These replace the hints that name a CLI command. */
const HINTS = new Map([
  ['not_presented', 'POST to its /present with the same cookie or token, read what that returns, and then answer.'],
  ['note_required', 'Add a "note" that says what should change.'],
  ['not_ended', 'Wait for it to end, or cancel it.'],
  ['withdrawn', 'GET /api/decisions lists what is open.'],
]);

export function failureOf(error: unknown): Failure {
  if (error instanceof HttpError) {
    const { status, headers, code, message, hint = null } = error;
    return { status, headers, error: { code, message, hint, problems: [] } };
  }
  const known = explainHostError(error);
  if (!known) {
    const message = "This is a bug in Countersign. What was recorded is safe, and the server's log has the details.";
    return { status: 500, headers: {}, error: { code: 'internal', message, hint: null, problems: [] } };
  }
  const { kind, code, message, hint = null, problems } = known;
  return {
    status: FORBIDDEN.has(code) ? 403 : STATUS_FOR_ERROR[kind],
    headers: {},
    error: { code, message, hint: HINTS.get(code) ?? hint, problems },
  };
}
