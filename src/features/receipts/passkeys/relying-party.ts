import { isIP } from 'node:net';
import { DEFAULT_PORT, isLoopbackHost, localUrl } from '../../../core/access/local-address.ts';
import { liveWorkers } from '../../../host/store/records/workers.ts';
import type { Runtime } from '../../../runtime/runtime.ts';

/** The site that passkeys are made for. Links lead to `url`, and a signature must come from one of `origins`. */
export interface RelyingParty {
  id: string;
  url: string;
  origins: string[];
}

/**
 * WebAuthn needs a host name, and HTTPS anywhere but on `localhost`. So the site is `public_url` if that qualifies, and
 * otherwise `localhost`. There the port is pinned too, or any other local page could ask for a signature.
 */
export async function relyingParty({ settings, store, owners }: Runtime): Promise<RelyingParty> {
  const outside = URL.parse(settings().publicUrl ?? '');
  if (outside?.protocol === 'https:' && !isIP(outside.hostname.replace(/^\[|\]$/g, '')))
    return { id: outside.hostname, url: outside.origin, origins: [outside.origin] };
  const servers = (await liveWorkers(store.db, owners)).flatMap(({ address }) => address ?? []);
  const forwarded = outside && isLoopbackHost(outside.host) ? [outside.origin] : [];
  const origins = [...forwarded, ...servers].map(underLocalhost);
  return { id: 'localhost', url: origins[0] ?? underLocalhost(localUrl(DEFAULT_PORT)), origins };
}

function underLocalhost(address: string): string {
  return Object.assign(new URL(address), { hostname: 'localhost' }).origin;
}
