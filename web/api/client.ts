import { SESSION_KEY, SIGN_IN_PARAMETER } from '../lib/core.ts';
import { withoutCommands } from '../lib/format.ts';
import type { Problem } from './types.ts';

/** How long a POST waits for its result. Slower work continues on the server, and live events update the page. */
const WAIT_SECONDS = 3;

export class ApiError extends Error {
  /** Zero if the server could not be reached. */
  readonly status: number;
  readonly hint: string | null;
  readonly problems: Problem[];

  constructor(status: number, message: string, hint: string | null = null, problems: Problem[] = []) {
    super(message);
    this.status = status;
    this.hint = hint;
    this.problems = problems;
  }

  /** The server may have carried the request out, since no refusal came back from it. */
  get isUnconfirmed(): boolean {
    return this.status === 0 || this.status >= 500;
  }
}

type Params = Record<string, string | number | boolean | null | undefined>;

/** A template tag that URL-encodes each value, so that a value cannot leave its path segment. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export function withQuery(url: string, params: Params): string {
  const [base, query] = url.split('?');
  const all = new URLSearchParams(query);
  for (const [name, value] of Object.entries(params)) {
    if (value === undefined || value === null || value === '') all.delete(name);
    else all.set(name, String(value));
  }
  return all.size > 0 ? `${base}?${all}` : `${base}`;
}

/** These are read for each request, because signing in again in another tab replaces the key. */
function sessionKeys(): string {
  return localStorage.getItem(SESSION_KEY.storage) ?? '';
}

/** The address of something that the browser requests by itself, such as an image or a download. */
export function withSessionKey(url: string, params: Params = {}): string {
  return withQuery(url, { ...params, [SESSION_KEY.parameter]: sessionKeys() });
}

export async function request(url: string, init?: RequestInit): Promise<Response> {
  const headers = new Headers(init?.headers);
  headers.set(SESSION_KEY.header, sessionKeys());
  const response = await fetch(url, { ...init, headers }).catch((error: unknown) => {
    if (init?.signal?.aborted) throw error;
    throw new ApiError(0, 'The server cannot be reached.', 'Check that "countersign serve" is running.');
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  if (response.status === 401) leaveToSignIn(error?.code);
  const { message = `The server answered ${response.status}.`, hint, problems } = error ?? {};
  throw new ApiError(response.status, message, hint && withoutCommands(hint), problems);
}

let isLeaving = false;

/** Several requests are refused at once. Only the first leaves, or a later one could clear the sign-in form. */
function leaveToSignIn(code: string | undefined): void {
  if (isLeaving) return;
  isLeaving = true;
  if (code === 'no_session_key')
    location.replace(withQuery(location.pathname + location.search, { [SIGN_IN_PARAMETER]: true }));
  // Without a valid cookie, the server answers this same address with its sign-in page.
  else location.reload();
}

export async function get<T>(url: string): Promise<T> {
  return (await request(url)).json();
}

/** The server carries out only one of the requests that have the same `key`. */
export async function post<T>(url: string, body: object = {}, key?: string): Promise<T> {
  const headers = {
    'Content-Type': 'application/json',
    Prefer: `wait=${WAIT_SECONDS}`,
    ...(key && { 'Idempotency-Key': key }),
  };
  const response = await request(url, { method: 'POST', headers, body: JSON.stringify(body) });
  return response.json().catch(() => {
    throw new ApiError(0, "The server's reply was cut off.");
  });
}

export async function getPage<T>(url: string): Promise<{ items: T[]; next: string | undefined }> {
  const response = await request(url);
  return { items: await response.json(), next: /<(\/api\/[^>]+)>/.exec(response.headers.get('Link') ?? '')?.[1] };
}
