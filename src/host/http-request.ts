import { type Address, isHttpUrl } from '../core/definition/address.ts';
import { formatDuration } from '../core/duration.ts';
import { CountersignError, codeOf } from '../core/errors.ts';
import { packageVersion } from './package.ts';
import type { Secrets } from './project/secrets.ts';

const TIMEOUT_MS = 15_000;
const BODY_CHARACTERS = 1000;

export interface Request {
  method: 'GET' | 'POST';
  headers?: Record<string, string>;
  body?: string;
}

export interface Reply {
  status: number;
  retryAfter: string | undefined;
  /** Its beginning. */
  body: string;
}

export function secretValue(secrets: Secrets, name: string): string {
  const value = secrets.get(name)?.trim();
  if (value) return value;
  throw new CountersignError('host', `The secret ${name} is not set. Export it, or add it to the project's .env.`);
}

export function resolveAddress(secrets: Secrets, address: Address): string {
  if (typeof address === 'string') return address;
  const url = secretValue(secrets, address.secret);
  if (isHttpUrl(url)) return url;
  throw new CountersignError('host', `The secret ${address.secret} is not an http:// or https:// URL.`);
}

/** One request to a URL that may be a secret, so no error names any part of it. It follows no redirect. */
export async function request(url: string, { method, headers, body }: Request, signal?: AbortSignal): Promise<Reply> {
  const client = /^https/i.test(url) ? await import('node:https') : await import('node:http');
  let timer: NodeJS.Timeout | undefined;
  const reply = new Promise<Reply>((resolve, reject) => {
    const own = { 'user-agent': `countersign/${packageVersion()}`, connection: 'close' };
    const sent = client.request(
      url,
      { method, headers: { ...own, ...headers }, ...(signal && { signal }) },
      (response) => {
        let text = '';
        response.setEncoding('utf8').on('data', (chunk) => {
          text += chunk;
          if (text.length > BODY_CHARACTERS) response.destroy();
        });
        response.on('close', () =>
          resolve({ status: response.statusCode ?? 0, retryAfter: response.headers['retry-after'], body: text }),
        );
      },
    );
    timer = setTimeout(() => sent.destroy(Object.assign(new Error(), { code: 'ETIMEDOUT' })), TIMEOUT_MS);
    sent.on('error', reject).end(body);
  });
  try {
    return await reply;
  } catch (error) {
    const code = codeOf(error) ?? 'unknown error';
    const problem =
      code === 'ETIMEDOUT'
        ? `It did not answer in ${formatDuration(TIMEOUT_MS)}.`
        : `It could not be reached (${code}).`;
    throw new CountersignError('host', problem);
  } finally {
    clearTimeout(timer);
  }
}

export function isSuccess({ status }: Reply): boolean {
  return status >= 200 && status < 300;
}
