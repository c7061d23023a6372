import type { NoticeDraft } from './notice.ts';

export const DISK_TOPIC = 'disk';

/** These are in the project's stream. `space` is text such as `1.2 GB free of 20 GB`. */
export type DiskEvent =
  { type: 'disk.low'; level: 'low' | 'critical'; space: string } | { type: 'disk.recovered'; space: string };

export function draftForDisk(event: DiskEvent): NoticeDraft {
  const about = { type: event.type, workflow: null, run: null, subject: null };
  if (event.type === 'disk.recovered') {
    const notice = { title: 'The disk has room again', text: `It has ${event.space}.`, ...about };
    return { notice, topic: { name: DISK_TOPIC, state: null } };
  }
  const title = event.level === 'low' ? 'The disk is running low' : 'The disk is nearly full';
  const text = `It has ${event.space}, and runs stop when it is full. Remove old runs with "countersign prune", or set "retention" in countersign.yaml.`;
  return { notice: { title, text, ...about }, topic: { name: DISK_TOPIC, state: event.level } };
}
