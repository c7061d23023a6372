import type { UseQueryResult } from '@tanstack/react-query';
import { withQuery } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import type { LiveEvent, StandingView, StuckView } from '../../api/types.ts';
import { count } from '../../lib/core.ts';

const movesStanding = ({ type }: LiveEvent): boolean => /^(upgrade|decision\.decided)/.test(type);

export function useStandings(workflow?: string): UseQueryResult<StandingView[]> {
  return useGet(withQuery('/api/upgrades', { workflow }), movesStanding);
}

export function useStuck(): UseQueryResult<StandingView[]> {
  return useGet('/api/stuck-upgrades', movesStanding);
}

export function describeStrikes({ strikes, strike_limit }: StuckView): string {
  return strike_limit === null || strikes > strike_limit
    ? count(strikes, 'strike')
    : `${strikes} of ${strike_limit} strikes`;
}
