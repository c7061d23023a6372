import { rmSync } from 'node:fs';
import type { App } from '../../app/app.ts';
import { settleFolders } from '../../app/runs/settle-folders.ts';
import type { Actor } from '../../core/access/actor.ts';
import { CountersignError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json/json.ts';
import { readTypedInputs, resolveInputs } from '../../core/workflow/inputs.ts';
import type { Workflow } from '../../core/workflow/workflow.ts';
import { isError, type Problem } from '../../core/yaml/problem.ts';
import { newId } from '../../host/ids.ts';
import { refuseProblems } from '../../host/project/definitions.ts';
import type { Project } from '../../host/project/project.ts';
import { type Snapshot, saveSnapshot, takeSnapshot } from '../../host/project/snapshot.ts';
import { type Validation, validate } from '../../host/project/validate.ts';
import { type Creation, createRun } from './create-run.ts';

export interface RunRequest {
  /** A name in the project, or a path from `cwd`. */
  workflow: string;
  cwd: string;
  /** Inputs as typed on a command line, to be read as their declared types. */
  typed?: Record<string, string>;
  /** Inputs that have their types already. */
  inputs?: JsonObject;
  hold?: boolean;
}

export interface RunPlan {
  workflow: Workflow;
  snapshot: Snapshot;
  inputs: JsonObject;
  given?: string[] | undefined;
  hold: boolean;
  warnings: Problem[];
}

/** Checks everything about a run that can be checked before it starts, and writes nothing. */
export async function planRun(project: Project, request: RunRequest): Promise<RunPlan> {
  const check = (): Promise<Validation> => validate(project, request.cwd, request.workflow);
  const first = await check();
  const { loader, problems } = first.problems.some(isError) && (await settleFolders(project)) ? await check() : first;
  refuseProblems(problems);
  const definitions = [...loader.definitions.values()];
  const workflow = definitions[0]?.workflow as Workflow;
  const given = { ...request.inputs, ...readTypedInputs(workflow, request.typed ?? {}) };
  return {
    workflow,
    inputs: resolveInputs(workflow, given),
    given: workflow.contract === undefined ? undefined : Object.keys(given),
    hold: request.hold ?? false,
    warnings: problems,
    snapshot: await takeSnapshot(project, definitions),
  };
}

export interface StartOptions extends Creation {
  /** What set the run off. */
  trigger?: string;
  /** The name of the token that the caller used. */
  token?: string | undefined;
}

/** Records a run. Unless it is left queued, this process owns it and should now carry it on. */
export async function startRun(
  app: App,
  { workflow, snapshot, inputs, given, hold }: RunPlan,
  by: Actor,
  { trigger = 'manual', token, ...creation }: StartOptions = {},
): Promise<string> {
  const run = newId('r');
  const definition = await saveSnapshot(app.evidence, `${run}/definition.json`, snapshot);
  await createRun(
    app,
    { workflow, snapshot },
    { run, trigger, token, inputs, given, hold, definition },
    by,
    creation,
  ).catch((error) => {
    // After any other error, such as a lost connection, the run may have been recorded all the same.
    if (error instanceof CountersignError) rmSync(app.evidence.path(run), { recursive: true, force: true });
    throw error;
  });
  return run;
}
