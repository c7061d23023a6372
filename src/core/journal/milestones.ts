import type { Event } from './events.ts';

/**
 * The events at which a run may rest for long, and yet go on later. A pruned run's tombstone keeps their hashes, so
 * that a record which was made at such a time can still be compared with the run.
 */
export const MILESTONES: Event['type'][] = ['run.waiting', 'run.finished', 'run.renamed'];
