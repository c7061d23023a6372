import type { JsonObject } from '../../core/json/json.ts';
import { readTypedInputs, resolveInputs } from '../../core/workflow/inputs.ts';
import type { Workflow } from '../../core/workflow/workflow.ts';
import type { Problem } from '../../core/yaml/problem.ts';
import { isError } from '../../core/yaml/problem.ts';
import { statOf } from '../../host/files/files.ts';
import type { Project } from '../../host/project/project.ts';
import type { Validation } from '../../host/project/validation/validate.ts';
import { validate } from '../../host/project/validation/validate.ts';
import { type Definition, refuseProblems } from '../../host/project/workflows/definitions.ts';
import type { Snapshot } from '../../host/project/workflows/snapshot.ts';
import { takeSnapshot } from '../../host/project/workflows/snapshot.ts';

export interface RunRequest {
  /** A name in the project, or a path from `cwd`. */
  workflow: string;
  cwd: string;
  /** Inputs as typed on a command line, to be read as their declared types. */
  typed?: Record<string, string>;
  /** Inputs that are already JSON values. */
  inputs?: JsonObject;
  hold?: boolean;
}

/** A workflow whose files have no errors. Its own definition comes first, and then its children's. */
export interface ValidWorkflow {
  definitions: Definition[];
  warnings: Problem[];
}

export interface RunPlan {
  workflow: Workflow;
  snapshot: Snapshot;
  inputs: JsonObject;
  given?: string[] | undefined;
  hold: boolean;
  warnings: Problem[];
}

/**
 * Checks everything about a run that can be checked before it starts. An interrupted promotion can make a folder look
 * broken, so on errors this calls `finishPromotions` and reads the files again.
 */
export async function readPlan(
  project: Project,
  request: RunRequest,
  finishPromotions: () => Promise<void>,
): Promise<RunPlan> {
  return planRun(project, await readValid(project, request, finishPromotions), request);
}

/** Reads a workflow and its children, and throws if they have errors. */
export async function readValid(
  project: Project,
  request: RunRequest,
  finishPromotions: () => Promise<void>,
): Promise<ValidWorkflow> {
  const check = (): Promise<Validation> => validate(project, request.cwd, request.workflow);
  const first = await check();
  const mayBeHalfNew = first.problems.some(isError) && statOf(project.stagingDir) !== undefined;
  const { loader, problems } = mayBeHalfNew ? await finishPromotions().then(check) : first;
  refuseProblems(problems);
  return { definitions: [...loader.definitions.values()], warnings: problems };
}

export async function planRun(
  project: Project,
  { definitions, warnings }: ValidWorkflow,
  request: RunRequest,
): Promise<RunPlan> {
  const workflow = definitions[0]?.workflow as Workflow;
  const given = { ...request.inputs, ...readTypedInputs(workflow, request.typed ?? {}) };
  return {
    workflow,
    inputs: resolveInputs(workflow, given),
    given: workflow.contract === undefined ? undefined : Object.keys(given),
    hold: request.hold ?? false,
    warnings,
    snapshot: await takeSnapshot(project, definitions),
  };
}
