import { type IpRange, inRange, isIp, parseRange } from './ip.ts';

/** Where a connection is to go. The host is in lower case, with no final dot and no brackets. */
export interface Destination {
  host: string;
  port: number;
}

/** One entry of a `network` list. With no port, it stands for every port. */
export type HostPattern = { host: string; port: number | undefined } & (
  | { kind: 'name' | 'subdomains' }
  | { kind: 'addresses'; range: IpRange }
);

const NAME = /^(?=.{1,253}$)[\w-]{1,63}(\.[\w-]{1,63})*$/;
const HOST_AND_PORT = /^(\[[^\]]+\]|[^:[\]]+)(?::(\d{1,5}))?$/;
const MAX_PORT = 65_535;

/** Parses `HOST:PORT`. An unusual spelling of an address, such as `0x7f.1`, is normalised. */
export function parseDestination(text: string): Destination | undefined {
  const { host, port } = split(text) ?? {};
  const normal = host && normalHost(host);
  return normal && port ? { host: normal, port } : undefined;
}

export function destinationOf(address: string): Destination | undefined {
  const url = URL.parse(address);
  if (!url || !/^(http|ws)s?:$/.test(url.protocol)) return undefined;
  return parseDestination(`${url.hostname}:${url.port || (url.protocol.endsWith('s:') ? 443 : 80)}`);
}

export function formatDestination({ host, port }: Destination): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

export function parsePattern(text: string): HostPattern | undefined {
  const bare = parseRange(text);
  if (bare) return { kind: 'addresses', host: text.toLowerCase(), range: bare, port: undefined };
  const { host: given, port } = split(text) ?? {};
  if (!given) return undefined;
  const isWildcard = given.startsWith('*.');
  const host = normalHost(isWildcard ? given.slice(2) : given);
  if (!host) return undefined;
  const range = parseRange(host);
  if (!range) return { kind: isWildcard ? 'subdomains' : 'name', host, port };
  // The URL parser takes `8080` and `10.1` for IP addresses, but in a list they are mistakes.
  return isIp(given.replace(/^\[|\]$/g, '')) ? { kind: 'addresses', host, range, port } : undefined;
}

export function matches(pattern: HostPattern, { host, port }: Destination): boolean {
  if (pattern.port !== undefined && pattern.port !== port) return false;
  switch (pattern.kind) {
    case 'name':
      return host === pattern.host;
    case 'subdomains':
      return host.endsWith(`.${pattern.host}`);
    case 'addresses':
      return inRange(pattern.range, host);
  }
}

function split(text: string): { host: string; port: number | undefined } | undefined {
  const [, host, digits] = HOST_AND_PORT.exec(text) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  return host && port !== 0 && (port ?? 0) <= MAX_PORT ? { host, port } : undefined;
}

function normalHost(text: string): string | undefined {
  if (/[\s/\\?#@%]/.test(text)) return undefined;
  const host = URL.parse(`http://${text}`)?.hostname.replace(/^\[|[\].]$/g, '');
  return host && (isIp(host) || NAME.test(host)) ? host : undefined;
}
