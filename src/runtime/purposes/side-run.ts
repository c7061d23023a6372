import { ENGINE } from '../../core/access/actor.ts';
import { urlPasswords } from '../../core/checkout/url-passwords.ts';
import type { JsonObject } from '../../core/json/json.ts';
import type { PurposeName } from '../../core/runs/purpose.ts';
import type { RunHistory } from '../../core/runs/run-history.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { workflowSecrets } from '../../core/settings/secret-names.ts';
import { type Definition, DefinitionLoader } from '../../host/project/workflows/definitions.ts';
import { compileSnapshot, type SavedDefinition, saveSnapshot } from '../../host/project/workflows/snapshot.ts';
import { firstWake } from '../../host/store/records/due.ts';
import type { DriveOptions, DriveResult } from '../engine/active-run.ts';
import { drive } from '../engine/drive.ts';
import { driveAndRelease } from '../engine/ownership.ts';
import { type Creation, createRun, discardUnrecorded } from '../runs/create-run.ts';
import { requestCancel } from '../runs/request-change.ts';
import type { Runtime } from '../runtime.ts';

/**
 * A run of steps that a feature provides about a workflow, in place of the workflow's own. `yaml` must be a valid
 * workflow.
 */
export interface SideRun extends Omit<Definition, 'workflow'>, Pick<Creation, 'alongside'> {
  id: string;
  workflow: string;
  purpose: PurposeName;
  subject: JsonObject;
  inputs?: JsonObject;
  /** More secrets to mask, in addition to those of these steps and of the workflow. */
  masks?: string[];
  ownSteps?: true;
}

export async function startSideRun(runtime: Runtime, side: SideRun): Promise<void> {
  const { id: run, workflow: name, purpose, subject, inputs = {}, file, yaml, texts, alongside } = side;
  const snapshot = compileSnapshot(runtime.project, { [name]: { file, yaml, texts, code: {} } });
  const { workflow } = snapshot.get(name) as SavedDefinition;
  const definition = await saveSnapshot(runtime.evidence, `${run}/definition.json`, snapshot);
  const { project, settings } = runtime;
  const loader = new DefinitionLoader(project, settings());
  const own = await loader.load({ name, path: project.workflowFile(name) ?? '' });
  const masks = [
    ...new Set([side.masks ?? [], workflowSecrets(workflow), own ? workflowSecrets(own.workflow) : []].flat()),
  ];
  const passwords = urlPasswords(loader.definitions, name, {});
  const given = {
    run,
    purpose,
    subject,
    masks,
    ...(passwords.length > 0 && { passwords }),
    trigger: purpose,
    inputs,
    hold: false,
    definition,
    ownSteps: side.ownSteps,
  };
  await createRun(runtime, { workflow, snapshot }, given, ENGINE, { alongside }).catch((error) =>
    discardUnrecorded(runtime, run, error),
  );
}

export function driveSideRun(runtime: Runtime, id: string, { signal, onEvent }: DriveOptions): Promise<DriveResult> {
  return driveAndRelease(runtime, id, () => drive(runtime, id, { signal, onEvent }));
}

/** When a parked run can continue. Undefined if it waits for an answer, and not for a time. */
export function nextWakeTime({ store }: Runtime, id: string): Promise<number | undefined> {
  return firstWake(store.db, id);
}

/**
 * Whether any attempt of a run was interrupted. Such a run cannot resume in its staged copy, because repeating a
 * half-finished step might do some work twice.
 */
export function wasCutOff({ visits }: RunHistory): boolean {
  const attempts = [...visits.values()].flatMap((visit) => visit.attempts);
  return attempts.some(({ result }) => !result || ['interrupted', 'cancelled'].includes(result.status));
}

/** Ends a run, if it has not ended, and whatever it left running. */
export async function stopSideRun(runtime: Runtime, id: string, reason: string): Promise<void> {
  if (await requestCancel(runtime, id, { status: 'cancelled', reason, by: ENGINE }))
    await driveSideRun(runtime, id, {});
}

/** Whether a run waits, or has been woken. One that was interrupted is queued too, and has an error. */
export function isParked({ status, error }: RunSummary): boolean {
  return status === 'waiting' || (status === 'queued' && error === null);
}
