import { type Destination, type HostPattern, matches, parsePattern } from './hosts.ts';
import { inRange, scopeOf } from './ip.ts';

/** What a step may connect to. Both fields use the syntax of a `network` list. */
export interface AllowList {
  /** The entries of the step's `network` list. */
  hosts: string[];
  /** The services that the user configured for an agent: its tools, its model provider and its MCP servers. */
  services: string[];
}

/** The network access of one sandbox. With `none`, the sandbox does not even get a proxy. */
export type Network = 'open' | 'none' | AllowList;

/** The hosts that an attempt with a network list tried to connect to, sorted by name. */
export interface NetworkUse {
  reached: string[];
  refused: string[];
}

/** The usual names for this machine. An entry that has one of them and a port allows that port under all of them. */
export const LOCAL_NAMES = ['localhost', '127.0.0.1', '::1', '0.0.0.0'];
/** Only root can listen below this port, in a sandbox too. */
const FIRST_USER_PORT = 1024;

/** Whether the list allows a host. Unlisted names are never resolved, because a DNS query could leak data. */
export function isListed({ hosts, services }: AllowList, destination: Destination): boolean {
  return covers([...hosts, ...services], destination);
}

/**
 * Filters the addresses that a listed host resolved to. A private address must be listed itself, unless the host is a
 * service.
 */
export function allowedAddresses(list: AllowList, destination: Destination, addresses: string[]): string[] {
  const isService = covers(list.services, destination);
  return addresses.filter((address) => {
    const scope = scopeOf(address);
    if (scope === 'public' || (isService && scope !== 'metadata')) return true;
    return isListed(list, { host: address, port: destination.port });
  });
}

/**
 * The listed ports of this machine. Each is forwarded to the same port on the sandbox's loopback, without the proxy.
 */
export function localPorts({ hosts, services }: AllowList): Destination[] {
  const local = patternsOf([...services, ...hosts]).flatMap(({ host, port = 0 }) =>
    LOCAL_NAMES.includes(host) && port >= FIRST_USER_PORT ? [{ host, port }] : [],
  );
  return local.filter(({ port }, index) => local.findIndex((other) => other.port === port) === index);
}

/**
 * The local names to put in the step's NO_PROXY. A name is left out if the list allows more of it than `localPorts` can
 * forward, because those connections have to go through the proxy.
 */
export function unproxiedNames({ hosts, services }: AllowList): string[] {
  const patterns = patternsOf([...services, ...hosts]);
  const wider = patterns.filter(({ port = 0 }) => port < FIRST_USER_PORT);
  // In NO_PROXY, `localhost` also matches its subdomains.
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
