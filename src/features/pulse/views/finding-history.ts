import type { Actor } from '../../../core/access/actor.ts';
import type { Recorded } from '../../../core/journal/events.ts';
import { isoTime } from '../../../core/time/clock.ts';
import type { Finding, FindingEvent, FindingStatus } from '../model/finding.ts';
import { type FindingView, findingView } from './finding-view.ts';

/** One change of a finding's status. */
export interface StatusChange {
  at: string;
  by: Actor;
  status: FindingStatus;
  /** What a person noted, or else the engine's reason. */
  reason: string | null;
  /** The run that showed the fault, if that is what opened it. */
  run: string | null;
}

export interface FindingDetail extends FindingView {
  /** Oldest first. */
  history: StatusChange[];
  /** Why it is open again, if it is. */
  reopened: string | null;
}

const SEEN_AGAIN: Partial<Record<FindingStatus, string>> = {
  awaiting_run: 'The next run showed the fault again, so its repair did not fix it.',
  dismissed: 'A run showed a different fault from the one that was dismissed.',
  resolved: 'The fault came back after it had been resolved.',
};

export function findingDetail(finding: Finding, events: Recorded<FindingEvent>[]): FindingDetail {
  const history: StatusChange[] = [];
  for (const event of events) {
    const before = history.at(-1)?.status;
    const when = { at: isoTime(event.at), by: event.actor };
    if (event.type === 'finding.opened' || event.type === 'finding.reopened')
      history.push({ ...when, status: 'open', reason: (before && SEEN_AGAIN[before]) ?? null, run: event.run });
    else if (event.type === 'finding.moved') {
      const undone = before === 'dismissed' && event.status === 'open' && 'Its dismissal was undone.';
      const reason = [undone, event.note].filter(Boolean).join(' ') || null;
      history.push({ ...when, status: event.status, reason, run: null });
    }
  }
  const reopened = finding.status === 'open' ? (history.at(-1)?.reason ?? null) : null;
  return { ...findingView(finding), history, reopened };
}
