import { type Destination, type HostPattern, matches, parsePattern } from './hosts.ts';
import { inRange, scopeOf } from './ip.ts';

/** What a step may connect to. Both hold entries as a `network` list has them. */
export interface AllowList {
  /** Those that its `network` names. */
  hosts: string[];
  /** Those that a turn needs and its user chose: its tools, its provider and its MCP servers. */
  services: string[];
}

/** The network of one sandbox. Under `none` there is not even a proxy to ask. */
export type Network = 'open' | 'none' | AllowList;

/** The hosts that an attempt behind a list asked for, in order. */
export interface NetworkUse {
  reached: string[];
  refused: string[];
}

/** The usual ways to write "this machine". With a port, each stands for them all. */
export const LOCAL_NAMES = ['localhost', '127.0.0.1', '::1', '0.0.0.0'];
/** Only root can listen below this port, in a sandbox too. */
const FIRST_USER_PORT = 1024;

/** Whether a host may be asked for at all. No other name is ever looked up, since a lookup could carry data out. */
export function isListed({ hosts, services }: AllowList, destination: Destination): boolean {
  return covers([...hosts, ...services], destination);
}

/** Those of a listed host's addresses that may be connected to. */
export function allowedAddresses(list: AllowList, destination: Destination, addresses: string[]): string[] {
  const isService = covers(list.services, destination);
  return addresses.filter((address) => {
    const scope = scopeOf(address);
    if (scope === 'public' || (isService && scope !== 'metadata')) return true;
    return isListed(list, { host: address, port: destination.port });
  });
}

/** The ports of this machine that a step reaches directly, at the same port of its own loopback. */
export function localPorts({ hosts, services }: AllowList): Destination[] {
  const local = patternsOf([...services, ...hosts]).flatMap(({ host, port = 0 }) =>
    LOCAL_NAMES.includes(host) && port >= FIRST_USER_PORT ? [{ host, port }] : [],
  );
  return local.filter(({ port }, index) => local.findIndex((other) => other.port === port) === index);
}

/** The names that stay on the step's own loopback: all but those that are listed for more than `localPorts` gives. */
export function unproxiedNames({ hosts, services }: AllowList): string[] {
  const patterns = patternsOf([...services, ...hosts]);
  const wider = patterns.filter(({ port = 0 }) => port < FIRST_USER_PORT);
  // In NO_PROXY, `localhost` stands for the names below it too.
  const hasNameBelow = patterns.some(({ kind, host }) =>
    (kind === 'subdomains' ? `.${host}` : host).endsWith('.localhost'),
  );
  const isNamed = (name: string): boolean =>
    wider.some((pattern) => (pattern.kind === 'addresses' ? inRange(pattern.range, name) : pattern.host === name));
  return LOCAL_NAMES.filter((name) => !isNamed(name) && !(name === 'localhost' && hasNameBelow));
}

export function covers(entries: string[], destination: Destination): boolean {
  const isLocal = LOCAL_NAMES.includes(destination.host);
  return patternsOf(entries).some(
    (pattern) =>
      matches(pattern, destination) ||
      (isLocal && LOCAL_NAMES.includes(pattern.host) && pattern.port === destination.port),
  );
}

function patternsOf(entries: string[]): HostPattern[] {
  return entries.flatMap((entry) => parsePattern(entry) ?? []);
}
