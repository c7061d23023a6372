import type { Recorded } from '../../../core/journal/events.ts';
import type { UpgradeEvent, UpgradeState } from './events.ts';
import { compareVersions } from './version.ts';

export const INITIAL_STATE: UpgradeState = {
  contract: null,
  origin: null,
  claimed: null,
  manifest: null,
  ladder: null,
  attempt: null,
  block: null,
  promotedAt: null,
};

/** Applies an event to a workflow's upgrade state. The store and `audit` both use this, so they cannot disagree. */
export function evolveUpgradeState(state: UpgradeState, event: Recorded<UpgradeEvent>): UpgradeState {
  switch (event.type) {
    case 'upgrade.contract_seen': {
      const { contract, manifest, ladder, claimed = state.claimed } = event;
      return withVerifiedContract({ ...state, claimed, manifest, ladder }, contract);
    }
    case 'upgrade.started':
      return { ...state, attempt: event.attempt, ladder: null };
    case 'upgrade.finished': {
      const attempt = state.attempt === event.id ? null : state.attempt;
      if (event.result === 'verified') return withVerifiedContract(state, event.to);
      if (event.result !== 'applied') return { ...state, attempt };
      return withVerifiedContract({ ...state, attempt, promotedAt: event.at }, event.to);
    }
    case 'upgrade.blocked':
      return { ...state, block: event.block, ladder: null };
    case 'upgrade.unblocked':
      return { ...state, block: null };
  }
}

function withVerifiedContract(state: UpgradeState, contract: string | null): UpgradeState {
  const isBelow = (other: string | null): boolean => compareVersions(contract ?? '', other ?? '') < 0;
  const { origin, claimed } = state;
  return {
    ...state,
    contract,
    origin: origin === null || isBelow(origin) ? contract : origin,
    claimed: isBelow(claimed) ? claimed : null,
  };
}
