import type { Clock } from '../../core/time/clock.ts';
import type { Project } from '../project/project.ts';
import type { Owners } from '../store/backend.ts';
import type { Store } from '../store/store.ts';

/** The services that are needed to lock a workflow's folder and to promote changes into it. */
export interface StagingHost {
  project: Project;
  store: Store;
  owners: Owners;
  clock: Clock;
}
