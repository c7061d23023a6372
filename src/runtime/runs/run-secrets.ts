import { urlPasswords } from '../../core/checkout/url-passwords.ts';
import type { JsonObject } from '../../core/json/json.ts';
import type { Masker } from '../../core/masking/mask.ts';
import type { RunCreated } from '../../core/runs/run-events.ts';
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
const knownPasswords = new WeakMap<Snapshot, { inputs: JsonObject; passwords: string[] }>();

/** What a run's first event says about its secrets. `masks` names additional ones that a side run masks. */
type Started = Pick<RunCreated, 'workflow' | 'inputs' | 'masks' | 'passwords'>;

/** The current values of a run's secrets. Give the real inputs, because a password in a URL may come from them. */
export function runSecrets({ project, environment, settings }: Runtime, snapshot: Snapshot, run: Started): RunSecrets {
  const secrets = new Secrets(project, environment);
  const names = secretsToMask([...ownSecrets(snapshot), ...(run.masks ?? [])], settings(), secrets);
  const masker = secrets.masker(names);
  for (const password of [...passwordsOf(snapshot, run), ...(run.passwords ?? [])]) masker.add(password);
  return { secrets, masker, names };
}

/** The passwords in the URLs that a run may check out. */
export function passwordsOf(snapshot: Snapshot, { workflow, inputs }: Started): string[] {
  const last = knownPasswords.get(snapshot);
  const passwords = last?.inputs === inputs ? last.passwords : urlPasswords(snapshot, workflow, inputs);
  knownPasswords.set(snapshot, { inputs, passwords });
  return passwords;
}

/** The names of the secrets that a run's workflows give to their steps. */
export function ownSecrets(snapshot: Snapshot): string[] {
  const names = known.get(snapshot) ?? [...snapshot.values()].flatMap(({ workflow }) => workflowSecrets(workflow));
  known.set(snapshot, names);
  return names;
}
