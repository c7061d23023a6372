import { mkdirSync, rmSync } from 'node:fs';
import { type Actor, ENGINE } from '../../core/access/actor.ts';
import { CountersignError } from '../../core/errors.ts';
import { runStream, workflowStream } from '../../core/journal/streams.ts';
import type { Masker } from '../../core/masking/mask.ts';
import { ORDINARY_RUN } from '../../core/runs/purpose.ts';
import type { RunCreated } from '../../core/runs/run-events.ts';
import type { Workflow } from '../../core/workflow/workflow.ts';
import { unlessDiskFull } from '../../host/disk/disk.ts';
import { STEPS_FOLDER } from '../../host/evidence/attempt-folder.ts';
import { maskForJournal } from '../../host/evidence/masked-events.ts';
import { Secrets } from '../../host/project/secrets.ts';
import type { Snapshot } from '../../host/project/workflows/snapshot.ts';
import { lastPosition } from '../../host/store/records/runs.ts';
import type { Writer } from '../../host/store/store.ts';
import { isShortLived } from '../purposes/short-lived.ts';
import { newEvent, type Runtime } from '../runtime.ts';
import { ownSecrets, runSecrets } from './run-secrets.ts';

export type NewRun = Pick<RunCreated, 'run' | 'trigger' | 'inputs' | 'hold' | 'definition'> &
  Partial<
    Pick<
      RunCreated,
      | 'ancestors'
      | 'groups'
      | 'startedBy'
      | 'agents'
      | 'given'
      | 'inItem'
      | 'purpose'
      | 'subject'
      | 'masks'
      | 'passwords'
      | 'token'
      | 'variant'
      | 'slot'
      | 'untrusted'
      | 'ownSteps'
    >
  >;

export interface Creation {
  /** For a child run: its parent's masker, which also knows the secrets that the parent made. */
  masker?: Masker;
  /** If set, the run is left in the queue for any process to take. */
  queued?: boolean;
  /** Records the run's cause in the same transaction, under the workflow's lock. A refusal that it throws undoes both. */
  alongside?: (tx: Writer, run: string) => Promise<void>;
}

/**
 * Records a new run. Unless it is queued, this process owns it from the start, so that no other process can take it
 * first.
 */
export async function createRun(
  runtime: Runtime,
  { workflow, snapshot }: { workflow: Workflow; snapshot: Snapshot },
  given: NewRun,
  by: Actor,
  { queued, alongside, masker: inherited }: Creation = {},
): Promise<void> {
  const { name } = workflow;
  const owner = queued ? undefined : await runtime.owners.self();
  const real: RunCreated = {
    type: 'run.created',
    workflow: name,
    position: 0,
    root: runtime.project.root,
    purpose: ORDINARY_RUN,
    contract: workflow.contract ?? null,
    outcomes: workflow.outcomes.map(({ text }) => text),
    ancestors: [],
    agents: [],
    ...given,
  };
  const masker = (): Masker => inherited ?? runSecrets(runtime, snapshot, real).masker;
  const created = await maskForJournal(runtime.evidence, given.run, real, masker);
  // An input may have a secret in it that no step is given until after the secret has been replaced.
  if (created !== real) new Secrets(runtime.project, runtime.environment).remember(ownSecrets(snapshot));
  await runtime.store.write(async (tx) => {
    await tx.lock(workflowStream(name));
    await alongside?.(tx, given.run);
    const added = newEvent(runtime, by, { type: 'workflow.run_added', run: given.run });
    const position = isShortLived(runtime, real)
      ? (await lastPosition(tx.db, name)) + 1
      : (await tx.append(workflowStream(name), [added])).seq;
    await tx.append(runStream(given.run), [
      newEvent(runtime, by, { ...created, position }),
      ...(owner ? [newEvent(runtime, ENGINE, { type: 'run.claimed', owner, epoch: 1 })] : []),
    ]);
  });
  try {
    // If the store ever loses the run, this folder shows that it was once recorded, even if it has taken no step.
    mkdirSync(runtime.evidence.path(given.run, STEPS_FOLDER), { recursive: true });
  } catch (error) {
    unlessDiskFull(error);
  }
}

/** Removes the folder of a run that `createRun` refused, and throws that error again. */
export function discardUnrecorded({ evidence }: Runtime, run: string, error: unknown): never {
  // After any other error, such as a lost connection, the run may have been recorded all the same.
  if (error instanceof CountersignError) rmSync(evidence.path(run), { recursive: true, force: true });
  throw error;
}
