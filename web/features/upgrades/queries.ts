import type { UseQueryResult } from '@tanstack/react-query';
import { withQuery } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import type { LiveEvent } from '../../api/types.ts';
import type { UpgradeStatusView } from './types.ts';

const changesUpgradeStatus = ({ type }: LiveEvent): boolean => /^(upgrade|decision\.decided)/.test(type);

export function useUpgradeStatuses(workflow?: string): UseQueryResult<UpgradeStatusView[]> {
  return useGet(withQuery('/api/upgrades', { workflow }), changesUpgradeStatus);
}

export function useStuckUpgrades(): UseQueryResult<UpgradeStatusView[]> {
  return useGet('/api/stuck-upgrades', changesUpgradeStatus);
}
