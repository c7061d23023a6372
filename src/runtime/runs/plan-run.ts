import type { JsonObject } from '../../core/json/json.ts';
import { readTypedInputs, resolveInputs } from '../../core/workflow/inputs.ts';
import type { Workflow } from '../../core/workflow/workflow.ts';
import type { Problem } from '../../core/yaml/problem.ts';
import { isError } from '../../core/yaml/problem.ts';
import { statOf } from '../../host/files/files.ts';
import type { Project } from '../../host/project/project.ts';
import type { Validation } from '../../host/project/validation/validate.ts';
import { validate } from '../../host/project/validation/validate.ts';
import { refuseProblems } from '../../host/project/workflows/definitions.ts';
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
  const check = (): Promise<Validation> => validate(project, request.cwd, request.workflow);
  const first = await check();
  const mayBeHalfNew = first.problems.some(isError) && statOf(project.stagingDir) !== undefined;
  const { loader, problems } = mayBeHalfNew ? await finishPromotions().then(check) : first;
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
