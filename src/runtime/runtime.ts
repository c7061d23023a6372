import type { Actor } from '../core/access/actor.ts';
import type { Event, Recorded } from '../core/journal/events.ts';
import type { PurposeName } from '../core/runs/purpose.ts';
import type { Settings } from '../core/settings/settings.ts';
import type { Clock } from '../core/time/clock.ts';
import type { Evidence } from '../host/evidence/evidence.ts';
import type { Project } from '../host/project/project.ts';
import type { Environment } from '../host/project/secrets.ts';
import type { Owners } from '../host/store/backend.ts';
import type { Store } from '../host/store/store.ts';
import type { Feature } from './feature/feature.ts';
import type { Purpose } from './purposes/purpose.ts';

/** What carrying runs forward needs of the host. `app` puts it together. */
export interface Runtime {
  project: Project;
  store: Store;
  evidence: Evidence;
  owners: Owners;
  clock: Clock;
  environment: Environment;
  /** The settings as they are now. Throws if the file has errors. */
  settings(): Settings;
  purpose(name: PurposeName): Promise<Purpose>;
  features: readonly Feature[];
  /** Tells the user of something that is amiss and stops nothing. */
  warn(text: string): void;
  /** The runs that this process is driving. */
  driving: Set<string>;
}

export function newEvent<E extends Event>({ clock }: Pick<Runtime, 'clock'>, actor: Actor, event: E): Recorded<E> {
  return { ...event, at: clock.now(), actor };
}
