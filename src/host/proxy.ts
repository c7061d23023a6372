import type { Duplex } from 'node:stream';
import { CountersignError } from '../core/errors.ts';
import type { Environment } from './project/secrets.ts';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** The proxy that `HTTPS_PROXY` and `NO_PROXY` give for a URL, if any. Plain HTTP and loopback never use one. */
export function proxyFor({ protocol, hostname, port }: URL, environment: Environment): URL | undefined {
  const given = environment.https_proxy || environment.HTTPS_PROXY;
  if (!given || protocol !== 'https:' || LOOPBACK.test(hostname)) return undefined;
  const exempt = (environment.no_proxy || environment.NO_PROXY || '').toLowerCase().split(/[\s,]+/);
  const names = [`.${hostname}`, `.${hostname}:${port || 443}`];
  const isExempt = (entry: string): boolean =>
    entry === '*' || names.some((name) => name.endsWith(`.${entry.replace(/^\*?\./, '')}`));
  if (exempt.filter(Boolean).some(isExempt)) return undefined;
  const address = given.includes('://') ? given : `http://${given}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new CountersignError('host', 'HTTPS_PROXY is not an http:// or https:// URL.');
}

/** A connection to a URL's host, through a proxy. Node 20 cannot make one by itself. */
export async function tunnel(proxy: URL, { hostname, port }: URL, signal: AbortSignal): Promise<Duplex> {
  const client = proxy.protocol === 'https:' ? await import('node:https') : await import('node:http');
  const path = `${hostname}:${port || 443}`;
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = { host: path, ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }) };
  // Left to itself, Node would check the proxy's certificate against the `host` header.
  const servername = /^[\d.]+$|^\[/.test(proxy.hostname) ? '' : proxy.hostname;
  return new Promise((resolve, reject) => {
    client
      .request(proxy.origin, { method: 'CONNECT', path, headers, servername, agent: false, signal })
      .on('connect', ({ statusCode }, socket) => {
        if (statusCode === 200) return resolve(socket);
        socket.destroy();
        reject(new CountersignError('host', `The proxy in HTTPS_PROXY answered HTTP ${statusCode}.`));
      })
      .on('error', reject)
      .end();
  });
}
