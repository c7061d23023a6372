import type { Actor } from '../core/access/actor.ts';
import type { Event, Recorded } from '../core/journal/events.ts';
import type { PurposeName } from '../core/runs/run-events.ts';
import type { Settings } from '../core/settings/settings.ts';
import type { Clock } from '../core/time/clock.ts';
import type { Evidence } from '../host/evidence/evidence.ts';
import type { Project } from '../host/project/project.ts';
import type { Environment } from '../host/project/secrets.ts';
import type { Owners } from '../host/store/backend.ts';
import type { Store } from '../host/store/store.ts';
import type { Inspect } from './attempt/inspection.ts';
import type { DriveOptions, DriveResult } from './engine/active-run.ts';
import type { Purpose } from './purposes/purpose.ts';

/** A run that this process has just claimed. */
export interface Admission {
  events: Recorded[];
  options: DriveOptions;
  drive(events: Recorded[], snapshot: DriveOptions['snapshot']): Promise<DriveResult>;
}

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
  inspect: Inspect;
  /** Does what must come before a workflow's own run is driven, and then drives it, unless that ends or parks it. */
  admit(admission: Admission): Promise<DriveResult>;
  /** Tells the user of something that is amiss and stops nothing. */
  warn(text: string): void;
  /** The runs that this process is driving. */
  driving: Set<string>;
}

export function newEvent<E extends Event>({ clock }: Pick<Runtime, 'clock'>, actor: Actor, event: E): Recorded<E> {
  return { ...event, at: clock.now(), actor };
}
