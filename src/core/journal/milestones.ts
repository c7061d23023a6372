import type { Event } from './events.ts';

/**
 * The events after which a run may stay unchanged for a long time and then continue. A pruned run's tombstone keeps
 * their hashes, so that a record made during such a pause can still be checked against the run.
 */
export const MILESTONES: Event['type'][] = ['run.waiting', 'run.finished', 'run.renamed'];
