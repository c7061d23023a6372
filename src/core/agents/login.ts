import { tryParseJson } from '../json/json.ts';

/** How often each copy of a login is compared with the one that it was made from. */
export const LOGIN_SYNC_MS = 250;

/** A refresh token in a login file, under each of the names that the agents give it. */
const REFRESH_TOKEN = /(?<="refresh(?:_token|Token)?"\s*:\s*")[^"]+/g;

/**
 * Says whether a login file or its copy has been renewed. `synced` has each text that they have shared, oldest first.
 * Renewals are synced in both directions, because a renewal revokes the old token for every other turn and for the
 * user's own client. Pass a missing file as empty text.
 *
 * If two agents renew at once, the provider refuses one of them, which may then erase its token or save the revoked one
 * again. So a new token wins over any other change, and a copy that has only lost its token is never written back.
 */
export function whichWasRenewed(synced: string[], original: string, copy: string): 'original' | 'copy' | undefined {
  const lastSynced = synced.at(-1) ?? '';
  // A file that is being written may be empty or cut short.
  const isWhole = (text: string): boolean =>
    tryParseJson(text) !== undefined || !(lastSynced || text).trimStart().startsWith('{');
  const isChanged = (text: string): boolean => text !== '' && text !== lastSynced && isWhole(text);
  const isRenewed = (text: string): boolean => isChanged(text) && hasNewToken(text, synced);

  if (isRenewed(copy) && !isRenewed(original)) return 'copy';
  if (isChanged(original)) return 'original';
  return isChanged(copy) && !hasNewToken(lastSynced, [copy]) ? 'copy' : undefined;
}

/** Whether a login file has a refresh token that none of the `others` has. */
export function hasNewToken(text: string, others: string[]): boolean {
  return (text.match(REFRESH_TOKEN) ?? []).some((token) => !others.some((other) => other.includes(`"${token}"`)));
}
