import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { type AllowList, allowedAddresses, isListed, LOCAL_NAMES } from '../../core/network/allow-list.ts';
import { type Destination, formatDestination } from '../../core/network/hosts.ts';
import { isIp } from '../../core/network/ip.ts';
import type { Refusal } from '../../core/network/refusals.ts';
import { proxyIn, tunnel, type UserProxy } from '../http/proxy.ts';
import type { Environment } from '../project/secrets.ts';
import { socksTunnel } from './socks.ts';

/** Behind a company's proxy, a lookup of an outside name may never be answered. */
const LOOKUP_BEHIND_PROXY_MS = 2000;
/** How long to try one address before the next. Node's default of 250 ms gives up on hosts that are merely far away. */
const NEXT_ADDRESS_MS = 2000;

export type Resolver = (name: string) => Promise<string[]>;

/** How to reach an allowed host: at the addresses that were checked, and no others, or through the user's proxy. */
export type Route = Destination & ({ addresses: string[] } | { proxy: UserProxy });

/** Decides whether and how each of one attempt's connections is made. */
export class Router {
  readonly #list: AllowList;
  readonly #environment: Environment;
  readonly #resolve: Resolver;
  readonly #behindProxy = new Map<string, Promise<string[]>>();

  /** `environment` names the user's own proxy, if there is one. */
  constructor(list: AllowList, environment: Environment, resolve: Resolver = systemResolver) {
    this.#list = list;
    this.#environment = environment;
    this.#resolve = resolve;
  }

  async route(to: Destination, isPlainHttp: boolean): Promise<Route | { refused: Refusal }> {
    if (!isListed(this.#list, to)) return { refused: to };
    const variables =
      isPlainHttp || to.port === 80 ? ['HTTP_PROXY', 'ALL_PROXY'] : ['HTTPS_PROXY', 'ALL_PROXY', 'HTTP_PROXY'];
    const proxy = LOCAL_NAMES.includes(to.host) ? undefined : proxyIn(variables, to, this.#environment);
    const found = await (proxy ? this.#addressesIfKnown(to.host) : this.#addresses(to.host));
    const addresses = allowedAddresses(this.#list, to, found);
    if (found[0] && addresses.length === 0) return { refused: { ...to, address: found[0] } };
    return proxy ? { ...to, proxy } : { ...to, addresses };
  }

  async #addresses(host: string): Promise<string[]> {
    if (isIp(host)) return [host];
    return /(^|\.)localhost$/.test(host) ? ['127.0.0.1', '::1'] : this.#resolve(host);
  }

  /** The user's proxy resolves names itself, so a name that this machine cannot resolve is still sent to it. */
  #addressesIfKnown(host: string): Promise<string[]> {
    const found =
      this.#behindProxy.get(host) ??
      Promise.race([this.#addresses(host).catch(() => []), delay(LOOKUP_BEHIND_PROXY_MS, [], { ref: false })]);
    this.#behindProxy.set(host, found);
    return found;
  }
}

export async function connectBy(route: Route, signal: AbortSignal): Promise<Duplex> {
  if ('proxy' in route && isSocks(route.proxy)) return socksTunnel(route.proxy, route, signal);
  if ('proxy' in route) return tunnel(route.proxy, formatDestination(route), signal);
  const checked = route.addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
  const socket = connect({
    host: route.host,
    port: route.port,
    lookup: (_name, _options, done) => process.nextTick(done, null, checked),
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_MS,
    allowHalfOpen: true,
    noDelay: true,
    signal,
  });
  await once(socket, 'connect');
  return socket;
}

export function isSocks({ url }: UserProxy): boolean {
  return url.protocol.startsWith('socks');
}

async function systemResolver(name: string): Promise<string[]> {
  return (await lookup(name, { all: true })).map(({ address }) => address);
}
