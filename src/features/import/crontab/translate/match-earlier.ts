import type { Job } from './job.ts';
import { nameFor } from './names.ts';

export interface EarlierImport {
  name: string;
  yaml: string;
}

/**
 * Finds the workflow that an earlier import wrote for each job. `earlier` is by the id of its line. An edited line keeps
 * its workflow if its command is the same, or if its times and the comment that named it are.
 */
export function matchEarlier(jobs: Job[], earlier: ReadonlyMap<string, EarlierImport>): Map<Job, EarlierImport> {
  const unclaimed = new Map(earlier);
  const matches = new Map<Job, EarlierImport>();
  const claim = (isSameJob: (job: Job, id: string, name: string) => boolean): void => {
    for (const job of jobs.filter((each) => !matches.has(each))) {
      const [id, found] = [...unclaimed].find(([each, { name }]) => isSameJob(job, each, name)) ?? [];
      if (id === undefined || !found) continue;
      unclaimed.delete(id);
      matches.set(job, found);
    }
  };
  const timesOf = (id: string): string | undefined => id.split('_')[0];
  const commandOf = (id: string): string | undefined => id.split('_')[1];
  claim((job, id) => job.id === id);
  claim((job, id) => commandOf(job.id) === commandOf(id));
  claim(
    (job, id, name) => timesOf(job.id) === timesOf(id) && job.comments.length > 0 && nameFor(job.comments, '') === name,
  );
  return matches;
}
