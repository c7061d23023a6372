import { isAbsolute, relative } from 'node:path';
import { StepError } from '../../../../core/errors.ts';
import { render } from '../../../../core/expression/template.ts';
import { mapValues } from '../../../../core/json/json.ts';
import type { Masker } from '../../../../core/masking/mask.ts';
import { contextAt, type EvaluationSite } from '../../../../core/next/context.ts';
import type { RunState } from '../../../../core/next/state.ts';
import type { AttemptRecord } from '../../../../core/runs/run-history.ts';
import { isInside, removeTree } from '../../../../host/files/files.ts';
import { newId } from '../../../../host/ids.ts';
import { openSnapshot } from '../../../../host/project/workflows/snapshot.ts';
import { sandboxObstacle } from '../../../../host/sandbox/availability/probe.ts';
import type { Stage } from '../../../../host/staging/stage.ts';
import { historyOf } from '../../../../host/store/journal/history.ts';
import { checkExpectations, describeFailedChecks } from '../../../../runtime/attempt/expectations.ts';
import type { DriveOptions } from '../../../../runtime/engine/active-run.ts';
import { workflowTests } from '../../../../runtime/feature/workflow-tests.ts';
import { driveSideRun, type SideRun, startSideRun } from '../../../../runtime/purposes/side-run.ts';
import { runSecrets } from '../../../../runtime/runs/run-secrets.ts';
import type { Trial } from '../../model/repair.ts';
import type { TrialSubject } from '../agent/subject.ts';
import type { Target } from '../target.ts';
import type { Candidate } from './candidate.ts';
import { copyIfThere, declaredReads, prepareTrialFolders } from './folders.ts';

/** A candidate gets this in place of each secret, because no person has read its code yet. */
const WITHHELD = 'withheld-in-a-trial';

interface TrialOptions extends DriveOptions {
  /** Who gets what the candidate prints. An agent must not read the whole project that way. */
  shownTo: 'agent' | 'person';
}

export interface Tried {
  trial: Trial;
  attempt?: AttemptRecord | undefined;
}

/** Runs the step with a candidate's code, on the values of a real run, and checks the step's own `expect`. */
export async function tryCandidate(
  target: Target,
  candidate: Candidate,
  stage: Stage,
  options: TrialOptions,
): Promise<Tried> {
  const obstacle = sandboxObstacle();
  if (obstacle) {
    const reason = `Code that nobody has read is run only in a sandbox, and ${obstacle.problem}.`;
    return { trial: { result: 'skipped', reason, run: null, checks: [] } };
  }
  const tried = await tryStep(target, candidate, stage, options);
  return tried.trial.result === 'failed'
    ? tried
    : { ...tried, trial: await withTests(target, candidate, tried.trial, options) };
}

/** Adds the results of the workflow's own tests to a trial. */
async function withTests(
  { runtime, finding, folder }: Target,
  { changes, dir: source }: Candidate,
  trial: Trial,
  { signal, shownTo }: TrialOptions,
): Promise<Trial> {
  const change = { workflow: finding.workflow, folder, changes, source, isByAgent: true };
  const results = (await (await workflowTests(runtime))?.check(runtime, change, signal)) ?? [];
  // A test's script can read the rest of the project, so an agent is not shown what it printed.
  const tested = results.map(({ check, passed, detail }) => ({
    check,
    passed,
    ...(!passed && { detail: `The ${check.replace(': ', ' "')}" fails.${shownTo === 'person' ? ` ${detail}` : ''}` }),
  }));
  const reason = describeFailedChecks(tested);
  return { ...trial, checks: [...trial.checks, ...tested], ...(reason && { result: 'failed', reason }) };
}

async function tryStep(target: Target, candidate: Candidate, stage: Stage, options: TrialOptions): Promise<Tried> {
  const tried = await runStep(target, candidate, stage, options);
  if (tried.attempt?.result?.exitCode === 0 || !target.sample.didWork) return tried;
  const oldCode = { ...candidate, command: target.step.command, changes: [] };
  const { attempt } = await runStep(target, oldCode, stage, options);
  if (attempt?.result?.exitCode === 0) return tried;
  const reason = `${tried.trial.reason} The old code fails there too, so the step probably needs the network or a secret.`;
  return { ...tried, trial: { ...tried.trial, result: 'inconclusive', reason } };
}

async function runStep(
  target: Target,
  candidate: Candidate,
  stage: Stage,
  { shownTo, ...options }: TrialOptions,
): Promise<Tried> {
  const { runtime, finding, step, sample } = target;
  const { project, evidence } = runtime;
  const run = newId('r');
  const root = stage.scratch();
  try {
    const folders = await prepareTrialFolders(target, candidate, root);
    await copyIfThere(evidence.workspace(sample.run), evidence.workspace(run));
    const reads = [...declaredReads(target), shownTo === 'person' ? project.root : target.folder].map((path) =>
      project.shorten(path),
    );
    const subject: TrialSubject = {
      finding: finding.id,
      trial: { folder: project.shorten(folders.folder), state: project.shorten(folders.state), reads },
    };
    const file = project.shorten(`${target.folder}/${target.manifest}`);
    await startSideRun(runtime, {
      id: run,
      workflow: finding.workflow,
      purpose: 'repair',
      subject,
      file,
      texts: {},
      ...asWorkflow(target, candidate, run),
    });
    if ((await driveSideRun(runtime, run, options)) !== 'ended') throw new StepError('The trial was interrupted.');
  } finally {
    await removeTree(root);
  }

  const [visit] = (await historyOf(runtime.store, run)).visits.values();
  const attempt = visit?.attempts.at(-1);
  if (attempt?.result?.status !== 'succeeded')
    return { attempt, trial: { result: 'failed', reason: visit?.error ?? 'It did not run.', run, checks: [] } };
  const context = (viewpoint: EvaluationSite) => contextAt(withoutLinks(sample.state), evidence, viewpoint);
  const standIn = { ...sample.visit, step, own: { ...sample.visit.own, attempts: [attempt] } };
  const result = { ...attempt.result, metrics: {} };
  const { checks } = await checkExpectations(
    { runtime, context, state: sample.state },
    standIn,
    result,
    maskerOf(target),
  );
  const reason = describeFailedChecks(checks) ?? null;
  return { attempt, trial: { result: reason ? 'failed' : 'passed', reason, run, checks } };
}

function maskerOf({ runtime, sample: { state } }: Pick<Target, 'runtime' | 'sample'>): Masker {
  return runSecrets(runtime, openSnapshot(runtime, state.definition), state.created).masker;
}

/** The step as a workflow of its own. What its expressions gave in the real run travels as that workflow's inputs. */
function asWorkflow(
  { runtime, step, sample, folder }: Target,
  { command }: Candidate,
  run: string,
): Pick<SideRun, 'yaml' | 'inputs'> {
  const { evidence } = runtime;
  const context = contextAt(withoutLinks(sample.state), evidence, { scope: sample.visit.scope });
  // A secret is withheld from unread code inside a value too. A short one may be there by chance, and is left.
  const masker = maskerOf({ runtime, sample });
  const withheld = (text: string): string => masker.name(text);
  const moved = (text: string): string => text.replaceAll(evidence.workspace(sample.run), evidence.workspace(run));
  const env = {
    ...mapValues(step.env, (value) => moved(withheld(render(value, context)))),
    ...mapValues(step.secrets, () => WITHHELD),
  };
  const workdir = step.workdir ? moved(render(step.workdir, context)) : '.';
  const inputs = {
    env,
    stdin: step.stdin ? withheld(render(step.stdin, context)) : '',
    workdir: isAbsolute(workdir) && isInside(folder, workdir) ? relative(folder, workdir) || '.' : workdir,
  };
  const own = {
    id: step.id,
    run: command,
    env: mapValues(env, (_, name) => `\${{ inputs.env['${name}'] }}`),
    stdin: '${{ inputs.stdin }}',
    workdir: '${{ inputs.workdir }}',
    timeout: `${step.timeoutMs}ms`,
  };
  return {
    inputs,
    yaml: JSON.stringify({ inputs: { env: { type: 'object' }, stdin: null, workdir: null }, steps: [own] }),
  };
}

/** A signal link can end a wait in the real run, so it is withheld like a secret. */
function withoutLinks(state: RunState): RunState {
  return { ...state, signalLink: () => `http://${WITHHELD}.invalid/` };
}
