import { sentence } from '../lib/format.ts';
import type { IconName } from './icon.tsx';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'quiet';

/** Each status has a shape and a word as well as a colour. */
const LOOKS: Record<string, [tone: Tone, icon: IconName, label?: string]> = {
  succeeded: ['good', 'succeeded'],
  failed: ['bad', 'failed'],
  blocked: ['bad', 'blocked'],
  running: ['info', 'running'],
  queued: ['quiet', 'clock'],
  waiting: ['warn', 'waiting'],
  yielded: ['warn', 'waiting'],
  limited: ['warn', 'clock', 'At its usage limit'],
  stalled: ['warn', 'warning'],
  interrupted: ['warn', 'warning'],
  stopped: ['quiet', 'stopped'],
  cancelled: ['quiet', 'cancelled'],
  skipped: ['quiet', 'skipped'],
  pending: ['quiet', 'pending', 'Not reached'],

  open: ['warn', 'open'],
  // Not a tick, since the answer may have been no.
  decided: ['info', 'checkpoint'],
  withdrawn: ['quiet', 'cancelled'],

  high: ['bad', 'warning'],
  low: ['quiet', 'info'],
  acknowledged: ['info', 'person'],
  awaiting_run: ['info', 'clock'],
  dismissed: ['quiet', 'cancelled'],
  resolved: ['good', 'succeeded'],

  yes: ['good', 'check'],
  no: ['bad', 'close'],
  doubtful: ['warn', 'warning'],
  unknown: ['quiet', 'pending'],

  current: ['good', 'succeeded'],
  applied: ['good', 'succeeded'],
  verified: ['good', 'succeeded'],
  passed: ['good', 'check'],
  owes: ['info', 'clock'],
  owed: ['quiet', 'pending'],
  upgrading: ['info', 'running'],
  deferred: ['quiet', 'clock'],
  draft: ['quiet', 'pending', 'Owes a draft'],
  off_ladder: ['quiet', 'cancelled', 'Not on the ladder'],
  on_old: ['warn', 'warning', 'On its old contract'],
  declined: ['warn', 'blocked'],
  stuck: ['bad', 'blocked'],
  no_path: ['bad', 'blocked'],
  unreadable: ['bad', 'failed'],

  working: ['info', 'running'],
  proposed: ['warn', 'waiting'],
  approved: ['good', 'clock', 'Approved: live before the next run'],
  rejected: ['quiet', 'cancelled'],
  stale: ['warn', 'warning'],
  rolled_back: ['quiet', 'goto'],
  inconclusive: ['warn', 'warning'],

  connecting: ['quiet', 'pending'],
  live: ['good', 'dot'],
  lost: ['warn', 'warning', 'Offline'],
};

export function lookOf(status: string): { tone: Tone; icon: IconName; label: string } {
  const [tone, icon, label = sentence(status)] = LOOKS[status] ?? ['quiet', 'pending'];
  return { tone, icon, label };
}
