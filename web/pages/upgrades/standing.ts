import type { UseQueryResult } from '@tanstack/react-query';
import { withQuery } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import type { StandingView, StuckView } from '../../api/types.ts';
import { count } from '../../lib/format.ts';

export function useStandings(workflow?: string): UseQueryResult<StandingView[]> {
  return useGet(withQuery('/api/upgrades', { workflow }), ({ type }) => /^(upgrade|decision\.decided)/.test(type));
}

export function describeStrikes({ strikes, strike_limit }: StuckView): string {
  return strike_limit === null || strikes > strike_limit
    ? count(strikes, 'strike')
    : `${strikes} of ${strike_limit} strikes`;
}
