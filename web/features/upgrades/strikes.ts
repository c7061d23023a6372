import { count } from '../../lib/core.ts';
import type { StuckView } from './types.ts';

export function describeStrikes({ strikes, strike_limit }: StuckView): string {
  return strike_limit === null || strikes > strike_limit
    ? count(strikes, 'strike')
    : `${strikes} of ${strike_limit} strikes`;
}
