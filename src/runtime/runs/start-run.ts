import type { Actor } from '../../core/access/actor.ts';
import { causeFields, type RunCause } from '../../core/runs/run-cause.ts';
import { newId } from '../../host/ids.ts';
import { saveSnapshot } from '../../host/project/workflows/snapshot.ts';
import type { Runtime } from '../runtime.ts';
import { validSettings } from '../settings.ts';
import { type Creation, createRun, discardUnrecorded } from './create-run.ts';
import type { RunPlan } from './plan-run.ts';
import { passwordsOf } from './run-secrets.ts';

export interface StartOptions extends Creation {
  /** What started the run. The default is a command that someone typed. */
  cause?: RunCause;
}

/** Records a run. Unless it is left queued, this process owns it and should now drive it. */
export async function startRun(
  runtime: Runtime,
  { workflow, snapshot, inputs, given, hold }: RunPlan,
  by: Actor,
  { cause = { kind: 'manual' }, ...creation }: StartOptions = {},
): Promise<string> {
  const run = newId('r');
  const passwords = passwordsOf(snapshot, { workflow: workflow.name, inputs });
  const definition = await saveSnapshot(runtime.evidence, `${run}/definition.json`, snapshot, passwords);
  const groups = validSettings(runtime)?.groups ?? {};
  await createRun(
    runtime,
    { workflow, snapshot },
    {
      run,
      ...causeFields(cause, by),
      inputs,
      given,
      hold,
      definition,
      ...(Object.keys(groups).length > 0 && { groups }),
    },
    by,
    creation,
  ).catch((error) => discardUnrecorded(runtime, run, error));
  return run;
}
