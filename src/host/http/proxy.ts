import { once } from 'node:events';
import type { ClientRequest, IncomingMessage, RequestOptions } from 'node:http';
import type { Duplex } from 'node:stream';
import { CountersignError } from '../../core/errors.ts';
import { type Destination, destinationOf, matches, parsePattern } from '../../core/network/hosts.ts';
import type { Environment } from '../project/secrets.ts';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** A proxy that the user configured. Messages name its variable, because the URL may contain a password. */
export interface UserProxy {
  url: URL;
  variable: string;
}

/** The proxy that `HTTPS_PROXY` and `NO_PROXY` give for a URL, if any. Plain HTTP and loopback never use one. */
export function proxyFor(url: URL, environment: Environment): URL | undefined {
  const to = url.protocol === 'https:' && !LOOPBACK.test(url.hostname) ? destinationOf(url.href) : undefined;
  const proxy = to && proxyIn(['HTTPS_PROXY'], to, environment);
  if (!proxy) return undefined;
  if (/^https?:$/.test(proxy.url.protocol)) return proxy.url;
  throw notAProxy(proxy.variable);
}

/** The proxy in the first of `variables` that is set, unless `NO_PROXY` names the destination. */
export function proxyIn(variables: string[], to: Destination, environment: Environment): UserProxy | undefined {
  const read = (name: string): string => environment[name.toLowerCase()] || environment[name] || '';
  const variable = variables.find(read);
  if (!variable || isExempt(read('NO_PROXY'), to)) return undefined;
  const given = read(variable);
  const url = URL.parse(given.includes('://') ? given : `http://${given}`);
  if (url && /^(https?|socks5h?):$/.test(url.protocol)) return { url, variable };
  throw notAProxy(variable);
}

/** Opens a connection to `HOST:PORT` through an HTTP proxy, which Node 20 has no API for. */
export async function tunnel(proxy: UserProxy, path: string, signal: AbortSignal): Promise<Duplex> {
  const request = await askProxy(proxy, { method: 'CONNECT', path, signal }, { host: path });
  const [{ statusCode }, socket, head] = (await once(request.end(), 'connect')) as [IncomingMessage, Duplex, Buffer];
  // In SSH and other protocols the server speaks first, and its first bytes may arrive with the proxy's answer.
  if (head.length > 0) socket.unshift(head);
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new CountersignError('host', `The proxy in ${proxy.variable} answered HTTP ${statusCode}.`);
}

/** Starts a request to an HTTP proxy, with the credentials from its URL. */
export async function askProxy(
  { url }: UserProxy,
  options: RequestOptions,
  headers: Record<string, string | string[] | undefined>,
): Promise<ClientRequest> {
  const client = url.protocol === 'https:' ? await import('node:https') : await import('node:http');
  const login = Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString('base64');
  // Left to itself, Node would check the proxy's certificate against the `host` header.
  const servername = /^[\d.]+$|^\[/.test(url.hostname) ? '' : url.hostname;
  const withLogin = { ...headers, ...(url.username && { 'proxy-authorization': `Basic ${login}` }) };
  return client.request(url.origin, { ...options, headers: withLogin, servername, agent: false });
}

/** Follows curl: a name in `NO_PROXY` also matches its subdomains, and an IPv4 entry never matches an IPv6 address. */
function isExempt(noProxy: string, to: Destination): boolean {
  const entries = noProxy.split(/[\s,]+/);
  const patterns = entries
    .map((entry) => entry.replace(/^\*?\./, ''))
    .flatMap((name) => [parsePattern(name) ?? [], parsePattern(`*.${name}`) ?? []].flat())
    .filter(({ host }) => host.includes(':') === to.host.includes(':'));
  return entries.includes('*') || patterns.some((pattern) => matches(pattern, to));
}

function notAProxy(variable: string): CountersignError {
  return new CountersignError('host', `${variable} is not an http:// or https:// URL.`);
}
