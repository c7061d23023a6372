import { tryParseJson } from '../json/json.ts';

/** How often each copy of a login is compared with the one that it was made from. */
export const LOGIN_SYNC_MS = 250;

/**
 * Says whether a login file or its copy has been renewed since both had the text `lastSynced`. Renewals are synced in
 * both directions, because a renewal revokes the old token for every other turn and for the user's own client. Pass a
 * missing file as empty text.
 */
export function whichWasRenewed(lastSynced: string, original: string, copy: string): 'original' | 'copy' | undefined {
  // A file that is being written may be empty or cut short.
  const isWhole = (text: string): boolean =>
    tryParseJson(text) !== undefined || !(lastSynced || text).trimStart().startsWith('{');
  const isNew = (text: string): boolean => text !== '' && text !== lastSynced && isWhole(text);
  return isNew(original) ? 'original' : isNew(copy) ? 'copy' : undefined;
}
