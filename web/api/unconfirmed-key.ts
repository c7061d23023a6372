import { tryParseJson } from '../lib/core.ts';

const ITEM = 'unconfirmed action';

/**
 * The key of this tab's latest action, if that was sent to `url` and no reply has come. It outlives a reload. Only the
 * latest is kept, since a later action may have undone an earlier one, whose key would then make a new try do nothing.
 */
export function unconfirmedKey(url: string): string | undefined {
  const kept = tryParseJson(sessionStorage.getItem(ITEM) ?? '') as { url: string; key: string } | undefined;
  return kept?.url === url ? kept.key : undefined;
}

/** The key to send now. It stays the same until it is forgotten. */
export function keyFor(url: string): string {
  const key = unconfirmedKey(url) ?? crypto.getRandomValues(new Uint32Array(4)).join('-');
  sessionStorage.setItem(ITEM, JSON.stringify({ url, key }));
  return key;
}

export function forgetKey(url: string): void {
  if (unconfirmedKey(url)) sessionStorage.removeItem(ITEM);
}
