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

  open: ['warn', 'waiting'],
  decided: ['good', 'succeeded'],
  withdrawn: ['quiet', 'cancelled'],

  high: ['bad', 'warning'],
  low: ['quiet', 'info'],
  acknowledged: ['info', 'person'],
  awaiting_run: ['info', 'clock'],
  dismissed: ['quiet', 'cancelled'],
  resolved: ['good', 'succeeded'],

  connecting: ['quiet', 'pending'],
  live: ['good', 'dot'],
  lost: ['warn', 'warning', 'Offline'],
};

export function lookOf(status: string): { tone: Tone; icon: IconName; label: string } {
  const [tone, icon, label = sentence(status)] = LOOKS[status] ?? ['quiet', 'pending'];
  return { tone, icon, label };
}
