import type { Duplex } from 'node:stream';
import { CountersignError, codeOf } from '../../core/errors.ts';
import { type Address, isHttpUrl } from '../../core/settings/address.ts';
import { formatDuration } from '../../core/time/duration.ts';
import { packageVersion } from '../package.ts';
import type { Environment, Secrets } from '../project/secrets.ts';
import { proxyFor, tunnel } from './proxy.ts';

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
  /** Only the start of the body. */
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

/**
 * Sends one request, and follows no redirect. The URL may be a secret, so no error includes any part of it. `fetch` is
 * not used, because it refuses some ports and URLs with a login, and on Node 20 cannot use a proxy.
 */
export async function request(
  url: string,
  what: Request,
  { environment, signal }: { environment: Environment; signal: AbortSignal | undefined },
): Promise<Reply> {
  const { hostname, port } = new URL(url);
  const proxy = proxyFor(new URL(url), environment);
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const stop = signal ? AbortSignal.any([signal, timeout]) : timeout;
  try {
    signal?.throwIfAborted();
    const socket = proxy && (await tunnel({ url: proxy, variable: 'HTTPS_PROXY' }, `${hostname}:${port || 443}`, stop));
    return await exchange(url, what, { signal: stop, ...(socket && { socket }) });
  } catch (error) {
    if (error instanceof CountersignError) throw error;
    const problem =
      timeout.aborted && !signal?.aborted
        ? `It did not answer in ${formatDuration(TIMEOUT_MS)}.`
        : `It could not be reached${proxy ? ' through HTTPS_PROXY' : ''} (${codeOf(error) ?? 'unknown error'}).`;
    throw new CountersignError('host', problem);
  }
}

async function exchange(
  url: string,
  { method, headers, body }: Request,
  via: { signal: AbortSignal; socket?: Duplex },
): Promise<Reply> {
  const client = /^https/i.test(url) ? await import('node:https') : await import('node:http');
  const own = { 'user-agent': `countersign/${packageVersion()}`, connection: 'close' };
  return new Promise((resolve, reject) => {
    const sent = client.request(url, { method, headers: { ...own, ...headers }, agent: false, ...via }, (response) => {
      let text = '';
      response.setEncoding('utf8').on('data', (chunk) => {
        text += chunk;
        if (text.length > BODY_CHARACTERS) response.destroy();
      });
      response.on('close', () =>
        resolve({ status: response.statusCode ?? 0, retryAfter: response.headers['retry-after'], body: text }),
      );
    });
    sent.on('error', reject).end(body);
  });
}

export function isSuccess({ status }: Reply): boolean {
  return status >= 200 && status < 300;
}
