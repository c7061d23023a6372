import { ENGINE } from '../../../core/access/actor.ts';
import { CountersignError } from '../../../core/errors.ts';
import { isEnded } from '../../../core/runs/run-events.ts';
import { Evidence } from '../../../host/evidence/evidence.ts';
import { newId } from '../../../host/ids.ts';
import { Secrets } from '../../../host/project/secrets.ts';
import {
  compileSnapshot,
  type SavedDefinition,
  type Snapshot,
  saveSnapshot,
} from '../../../host/project/workflows/snapshot.ts';
import { drive } from '../../../runtime/engine/drive.ts';
import { readRun } from '../../../runtime/engine/ownership.ts';
import { createRun } from '../../../runtime/runs/create-run.ts';
import { runSecrets } from '../../../runtime/runs/run-secrets.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { inherited } from '../../../runtime/step-inputs/environment.ts';
import { placeAll } from '../files/fixtures.ts';
import { groupsToRunInOrder } from '../model/lists.ts';
import { StepNames, stepsOf } from '../model/step-names.ts';
import { problemAt } from '../model/test-case.ts';
import type { TestResult } from '../views.ts';
import { recordCorrection } from './corrections.ts';
import { judge } from './judge.ts';
import { testPurpose } from './purpose.ts';
import { liveOutputs, unusedParts } from './remarks.ts';
import type { Start } from './start.ts';
import type { TestRun } from './test-run.ts';

export type Verdict = Pick<TestResult, 'problems' | 'warnings' | 'live'>;

/** Runs a test's workflow on the engine, in the test's scratch project, and judges how it ended. */
export async function runTest(
  test: TestRun,
  start: Extract<Start, { run: unknown }>['run'],
  signal: AbortSignal | undefined,
): Promise<Verdict> {
  const { scratch, suite, stop } = test;
  const { spec, folder } = test.test;
  const runtime = runtimeFor(test);
  const snapshot = snapshotFor(test);
  const { workflow } = snapshot.get(suite.workflow) as SavedDefinition;
  if (spec.state || test.live.length > 0) scratch.isUsed = true;
  placeAll(folder, spec.state, scratch.project.stateDir(workflow.name));

  const id = newId('r');
  const definition = await saveSnapshot(runtime.evidence, `${id}/definition.json`, snapshot);
  const { groups } = runtime.settings();
  await createRun(runtime, { workflow, snapshot }, { ...start, run: id, hold: false, definition, groups }, ENGINE);
  const { masker } = runSecrets(runtime, snapshot, { ...start, workflow: workflow.name });
  const interrupt = (): void => stop.abort();
  signal?.addEventListener('abort', interrupt);
  let run = await readRun(runtime.store, id);
  try {
    // A run parks for a moment when one of its own branches has the lock that it needs.
    do {
      await drive(runtime, id, { snapshot, signal: stop.signal });
      for (const answer of test.corrections.splice(0)) {
        scratch.isUsed = true;
        await recordCorrection(runtime, answer, masker);
      }
      run = await readRun(runtime.store, id);
    } while (run.status === 'queued' && run.error === null && !stop.signal.aborted);
  } finally {
    signal?.removeEventListener('abort', interrupt);
    if (!isEnded(run.status)) scratch.isUsed = true;
  }
  refuseIfInterrupted(signal);

  const stuck = run.error ?? 'A live step waits for a usage limit or for an attached agent, and a test cannot.';
  const problems = test.problem
    ? [test.problem]
    : isEnded(run.status)
      ? judge(test, runtime.evidence, run)
      : [problemAt(test.test, [], `The run did not end. ${stuck}`)];
  return {
    problems: problems.map((text) => masker.text(text).replaceAll(`${scratch.project.root}/`, '')),
    warnings: problems.length > 0 ? [] : unusedParts(test),
    live: liveOutputs(test, runtime.evidence),
  };
}

export function refuseIfInterrupted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new CountersignError('host', 'The tests were interrupted.', { code: 'interrupted' });
}

/** It has no features, so a test is not upgraded, reviewed or announced. */
function runtimeFor(test: TestRun): Runtime {
  const { host, settings } = test.suite;
  const { project, store } = test.scratch;
  const purpose = testPurpose(test);
  return {
    project,
    store,
    evidence: new Evidence(project.runsDir, { isDurable: false }),
    owners: store.backend.owners,
    clock: test.clock,
    // Only a live step can name a secret, since any other that does has a stand-in.
    environment:
      test.live.length > 0 ? new Secrets(host.project, host.environment).asEnvironment() : inherited(host.environment),
    settings: () => settings,
    purpose: async () => purpose,
    features: [],
    warn: host.warn,
    driving: new Set(),
  };
}

function snapshotFor({ scratch: { project, snapshot }, suite, test }: TestRun): Snapshot {
  if (groupsToRunInOrder(test.spec, suite.names).length === 0) return snapshot;
  const own = compileSnapshot(project, Object.fromEntries(snapshot));
  for (const group of groupsToRunInOrder(test.spec, new StepNames(stepsOf(own, suite.workflow)))) group.parallel = 1;
  return own;
}
