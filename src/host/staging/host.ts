import type { Clock } from '../../core/time/clock.ts';
import type { Project } from '../project/project.ts';
import type { Owners } from '../store/backend.ts';
import type { Store } from '../store/store.ts';

/** What locking a workflow's folder and promoting into it need. */
export interface StagingHost {
  project: Project;
  store: Store;
  owners: Owners;
  clock: Clock;
}
