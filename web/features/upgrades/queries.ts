import type { UseQueryResult } from '@tanstack/react-query';
import { withQuery } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import type { LiveEvent } from '../../api/types.ts';
import type { StandingView } from './types.ts';

const movesStanding = ({ type }: LiveEvent): boolean => /^(upgrade|decision\.decided)/.test(type);

export function useStandings(workflow?: string): UseQueryResult<StandingView[]> {
  return useGet(withQuery('/api/upgrades', { workflow }), movesStanding);
}

export function useStuck(): UseQueryResult<StandingView[]> {
  return useGet('/api/stuck-upgrades', movesStanding);
}
