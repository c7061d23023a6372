import type { AttemptResult } from '../journal/run-events.ts';

/** The turn failed because its agent cannot sign in, which is no fault of the workflow's. */
export function isSignedOut({ failure }: AttemptResult): boolean {
  return failure?.cause === 'login' || failure?.cause === 'bad_key';
}
