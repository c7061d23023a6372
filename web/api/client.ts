export class ApiError extends Error {
  /** Zero if the server could not be reached. */
  readonly status: number;
  readonly hint: string | null;

  constructor(status: number, message: string, hint: string | null = null) {
    super(message);
    this.status = status;
    this.hint = hint;
  }
}

type Params = Record<string, string | number | boolean | null | undefined>;

/** A template tag for a path, which keeps each value inside its own segment. */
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

export async function request(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch((error: unknown) => {
    if (init?.signal?.aborted) throw error;
    throw new ApiError(0, 'The server cannot be reached.', 'Check that "countersign serve" is running.');
  });
  if (response.ok) return response;
  // Without a cookie, the server answers this same address with its sign-in page.
  if (response.status === 401) location.reload();
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, error?.message ?? `The server answered ${response.status}.`, error?.hint);
}

export async function get<T>(url: string): Promise<T> {
  return (await request(url)).json();
}

export async function post<T>(url: string, body: object = {}): Promise<T> {
  const headers = { 'Content-Type': 'application/json' };
  return (await request(url, { method: 'POST', headers, body: JSON.stringify(body) })).json();
}

export async function getPage<T>(url: string): Promise<{ items: T[]; next: string | undefined }> {
  const response = await request(url);
  return { items: await response.json(), next: /<(\/api\/[^>]+)>/.exec(response.headers.get('Link') ?? '')?.[1] };
}
