import { tryParseJson } from '../json/json.ts';

/** How often each copy of a login is compared with the one that it was made from. */
export const LOGIN_SYNC_MS = 250;

/**
 * Which of a login file and its copy has been renewed since they last agreed. It goes both ways, because a renewal
 * cancels the old token for every other turn and for the user's own client. A missing file is empty.
 */
export function renewedIn(agreed: string, original: string, copy: string): 'original' | 'copy' | undefined {
  // A file that is being written may be empty or cut short.
  const isWhole = (text: string): boolean =>
    tryParseJson(text) !== undefined || !(agreed || text).trimStart().startsWith('{');
  const isNew = (text: string): boolean => text !== '' && text !== agreed && isWhole(text);
  return isNew(original) ? 'original' : isNew(copy) ? 'copy' : undefined;
}
