import { humanise } from '../../lib/format.ts';
import type { IconName } from '../icon.tsx';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'quiet';

/** Each status has an icon and a word as well as a colour, so that colour alone never carries the meaning. */
export type StatusStyles = Record<string, [tone: Tone, icon: IconName, label?: string]>;

const COMMON_STYLES: StatusStyles = {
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
  rejected: ['quiet', 'stopped'],
  cancelling: ['warn', 'running'],
  cancelled: ['quiet', 'cancelled'],
  skipped: ['quiet', 'skipped'],
  pending: ['quiet', 'pending', 'Not reached'],

  open: ['warn', 'open'],
  // A decided question gets no tick, because the answer may have been no.
  decided: ['info', 'checkpoint'],
  withdrawn: ['quiet', 'cancelled'],

  alive: ['good', 'check'],
  connecting: ['quiet', 'pending'],
  live: ['good', 'dot'],
  lost: ['warn', 'warning', 'Offline'],
};

/** `styles` has a feature's own statuses. */
export function styleOf(status: string, styles: StatusStyles = {}): { tone: Tone; icon: IconName; label: string } {
  const [tone, icon, label = humanise(status)] = styles[status] ?? COMMON_STYLES[status] ?? ['quiet', 'pending'];
  return { tone, icon, label };
}
