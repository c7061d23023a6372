import { createHmac } from 'node:crypto';
import querystring from 'node:querystring';
import { DEFAULT_PORT, localUrl } from '../../core/access/local-address.ts';
import type { RunState } from '../../core/next/state.ts';
import { type RunCreated, topRunOf } from '../../core/runs/run-events.ts';
import { linkKey } from '../../host/store/records/access.ts';
import { findRun } from '../../host/store/records/runs.ts';
import { liveWorkers } from '../../host/store/records/workers.ts';
import { isSameSignature } from '../decisions/link.ts';
import type { Runtime } from '../runtime.ts';

const MASKED_LINK = /(\/hooks\/signals\/([\w-]+)\/([^\s?/]+)\?key=)\*\*\*(\.[0-9a-f]{32}\.([0-9a-f]+))/g;

/**
 * A link's key is `TOKEN.SIGNATURE.ORIGIN`. The token is the same in all the links of a top-level run and its children,
 * so it can be masked like any secret, and a link is useless without it. The signature ties the link to one run, one
 * name and one origin, which says where in the run the link was made.
 */
export interface SignalLinks {
  token: string;
  make: NonNullable<RunState['signalLink']>;
}

export async function signalLinks(runtime: Runtime, { run, ancestors }: RunCreated): Promise<SignalLinks> {
  const secret = await linkKey(runtime.store.db);
  const root = topRunOf({ run, ancestors });
  const servers = (await liveWorkers(runtime.store.db, runtime.owners)).flatMap(({ address }) => address ?? []);
  return {
    token: tokenOf(secret, root),
    make(name, { round, item }) {
      const base = runtime.settings().hooksUrl ?? servers[0] ?? localUrl(DEFAULT_PORT);
      const origin = Buffer.from(`${round} ${item}`).toString('hex');
      return `${base}/hooks/signals/${run}/${encodeURIComponent(name)}?key=${keyOf(secret, root, run, name, origin)}`;
    },
  };
}

/** Where in its run a link was made. Undefined if the key is not one that was made for this run and this name. */
export async function readSignalLink(
  { store }: Runtime,
  run: string,
  name: string,
  key: string,
): Promise<{ origin: string; item: string } | undefined> {
  const origin = key.split('.')[2] ?? '';
  const root = (await findRun(store.db, run))?.root ?? run;
  if (!isSameSignature(key, keyOf(await linkKey(store.db), root, run, name, origin))) return undefined;
  return { origin, item: Buffer.from(origin, 'hex').toString().replace(/^\d+ /, '') };
}

/** The part that all the links of a run's family share. Masking it masks them. */
export async function linkToken({ store }: Runtime, run: string): Promise<string> {
  return tokenOf(await linkKey(store.db), (await findRun(store.db, run))?.root ?? run);
}

/** Returns a function that puts the token back into the masked links of a run's family. */
export async function linkUnmasker({ store }: Runtime, run: string): Promise<(text: string) => string> {
  const secret = await linkKey(store.db);
  const root = (await findRun(store.db, run))?.root ?? run;
  return (text) =>
    text.replace(MASKED_LINK, (link, path: string, to: string, name: string, rest: string, origin: string) => {
      // Text from outside may imitate a masked link, and must not be given the token.
      const key = keyOf(secret, root, to, querystring.unescape(name), origin);
      return isSameSignature(`${tokenOf(secret, root)}${rest}`, key) ? `${path}${key}` : link;
    });
}

function keyOf(secret: string, root: string, run: string, name: string, origin: string): string {
  return [tokenOf(secret, root), sign(secret, JSON.stringify(['signal', run, name, origin])), origin].join('.');
}

function tokenOf(secret: string, root: string): string {
  return sign(secret, `signal token ${root}`);
}

function sign(secret: string, text: string): string {
  return createHmac('sha256', secret).update(text).digest('hex').slice(0, 32);
}
