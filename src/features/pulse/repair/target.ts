import { basename, isAbsolute } from 'node:path';
import { refusal } from '../../../core/errors.ts';
import { runStream } from '../../../core/journal/streams.ts';
import { apply } from '../../../core/next/apply.ts';
import { initialState, type RunState, type Visit } from '../../../core/next/state.ts';
import { addressOf } from '../../../core/runs/paths.ts';
import { asPlanned } from '../../../core/runs/preflight-events.ts';
import { ORDINARY_RUN } from '../../../core/runs/purpose.ts';
import type { AttemptStarted } from '../../../core/runs/run-events.ts';
import { RunHistory } from '../../../core/runs/run-history.ts';
import type { ScriptStep } from '../../../core/workflow/workflow.ts';
import { unmask } from '../../../host/evidence/masked-events.ts';
import { DefinitionLoader, refuseProblems } from '../../../host/project/workflows/definitions.ts';
import { openSnapshot, type SavedDefinition } from '../../../host/project/workflows/snapshot.ts';
import { codeFiles } from '../../../host/project/workflows/step-files.ts';
import { workflowFolder } from '../../../host/staging/promote.ts';
import { listRuns } from '../../../host/store/records/runs.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { Finding } from '../model/finding.ts';

const RUNS_SEARCHED = 20;

/** A real attempt at the step, and its run as it stood when that attempt began. */
interface Sample {
  run: string;
  state: RunState;
  visit: Visit<ScriptStep>;
  /** The attempt's folder, under `.countersign/runs/`. */
  dir: string;
  /** The files that it was given, from the workflow's folder. */
  files: string[];
  /** Its command exited with 0. */
  didWork: boolean;
}

/** A finding, the current definition of its step, and the real attempt whose values a candidate is tried on. */
export interface Target {
  runtime: Runtime;
  finding: Finding;
  /** The workflow's real folder, and the name of its YAML file there. */
  folder: string;
  manifest: string;
  step: ScriptStep;
  /** The step's code files, from that folder. */
  code: string[];
  sample: Sample;
}

export async function findTarget(runtime: Runtime, finding: Finding): Promise<Target> {
  const { project } = runtime;
  const { id, workflow, step: address } = finding;
  const unfit = (problem: string): Error =>
    refusal('not_repairable', `${id} cannot be repaired: ${problem}`, finding.advice);
  const path = project.workflowFile(workflow);
  if (!path) throw unfit(`there is no workflow "${workflow}" in the project.`);
  const loader = new DefinitionLoader(project, runtime.settings());
  const step = (await loader.load({ name: workflow, path }))?.workflow.all.get(address ?? '');
  refuseProblems(loader.problems);
  if (address === null) throw unfit('it is about the whole workflow, and a repair changes the script of one step.');
  if (step?.kind !== 'run')
    throw unfit(step ? `the step "${address}" runs no script.` : `the workflow no longer has a step "${address}".`);

  const sample = await findSample(runtime, finding);
  if (!sample) throw unfit(`no run that is still kept reached "${address}", so there is nothing to try a change on.`);
  const folder = workflowFolder(project, workflow);
  const code = Object.keys(await codeFiles(step, folder)).filter((file) => !isAbsolute(file));
  return { runtime, finding, folder, manifest: basename(path), step, code, sample };
}

/** The attempt that the finding cites or, if that has been pruned, the latest. */
async function findSample({ project, store, evidence }: Runtime, finding: Finding): Promise<Sample | undefined> {
  const recent = await listRuns(store.db, { workflow: finding.workflow, purpose: ORDINARY_RUN, limit: RUNS_SEARCHED });
  for (const run of [finding.lastRun ?? [], recent.map(({ id }) => id)].flat()) {
    const events = (await store.events(runStream(run))).map((event) => unmask(evidence, event));
    const attempts = events.filter(
      (event) => event.type === 'attempt.started' && addressOf(event.path) === finding.step,
    ) as AttemptStarted[];
    const isCited = ({ path }: AttemptStarted): boolean => finding.evidence.some((cited) => cited.path === path);
    const started = attempts.findLast(isCited) ?? attempts.at(-1);
    if (!started) continue;

    const history = new RunHistory(events);
    const { workflow } = openSnapshot({ project, evidence }, history.created.definition).get(
      finding.workflow,
    ) as SavedDefinition;
    const state = initialState(workflow, asPlanned(events));
    for (const event of events) {
      apply(state, event);
      if (event === started) break;
    }
    const didWork = history.visits.get(started.path)?.attempts.at(-1)?.result?.exitCode === 0;
    const files = started.inputs.flatMap(({ type, name }) => (type === 'file' ? [name] : []));
    const visit = state.visits.get(started.path) as Visit<ScriptStep>;
    return { run, state, visit, dir: started.dir, files, didWork };
  }
  return undefined;
}
