import type { Masker } from '../../core/masking/mask.ts';
import { secretsToMask, workflowSecrets } from '../../core/settings/secret-names.ts';
import { Secrets } from '../../host/project/secrets.ts';
import type { Snapshot } from '../../host/project/workflows/snapshot.ts';
import type { Runtime } from '../runtime.ts';

export interface RunSecrets {
  secrets: Secrets;
  /** Masks every secret of the run and of the agents, because one step can pass a secret to another. */
  masker: Masker;
  names: string[];
}

const known = new WeakMap<Snapshot, string[]>();

/** The current values of a run's secrets. `more` names additional secrets that a side run masks. */
export function runSecrets(
  { project, environment, settings }: Runtime,
  snapshot: Snapshot,
  more: string[] = [],
): RunSecrets {
  const secrets = new Secrets(project, environment);
  const names = secretsToMask([...ownSecrets(snapshot), ...more], settings(), secrets);
  return { secrets, masker: secrets.masker(names), names };
}

/** The names of the secrets that a run's workflows give to their steps. */
export function ownSecrets(snapshot: Snapshot): string[] {
  const names = known.get(snapshot) ?? [...snapshot.values()].flatMap(({ workflow }) => workflowSecrets(workflow));
  known.set(snapshot, names);
  return names;
}
