import { join } from 'node:path';
import { outputOf, type Visit } from '../../../core/next/state.ts';
import { isTask } from '../../../core/workflow/step-kinds.ts';
import type { Step } from '../../../core/workflow/workflow.ts';
import { Evidence } from '../../../host/evidence/evidence.ts';
import { removeTree } from '../../../host/files/files.ts';
import { findTests, TESTS_FOLDER } from '../files/find-tests.ts';
import { visitsOf } from '../runner/judge.ts';
import { runSuite } from '../runner/run-suite.ts';
import type { Suite } from '../runner/suite.ts';
import type { TestRun } from '../runner/test-run.ts';
import { temporaryFolder } from '../scratch/scratch.ts';
import type { TestResult } from '../views.ts';
import type { Draft } from './draft.ts';
import { type Outputs, readMasked, readOutputs } from './outputs.ts';
import type { Recording } from './recording.ts';
import { filesIn } from './written-files.ts';

export interface ReplayedVisit {
  path: string;
  name: string;
  step: Step;
  status: Visit['status'];
  exitCode: number | null;
  /** Set for a script that really ran. */
  outputs: Outputs | undefined;
}

export interface Replay {
  result: TestResult;
  /** In the order that they started. */
  visits: ReplayedVisit[];
  /** The files that the run left in its workspace. */
  workspace: Map<string, Buffer>;
}

/** Runs a draft as a test, from a temporary folder. */
export async function replay(
  suite: Suite,
  draft: Draft,
  { masker }: Recording,
  signal: AbortSignal | undefined,
): Promise<Replay> {
  const folder = temporaryFolder();
  let visits: ReplayedVisit[] = [];
  const workspace = new Map<string, Buffer>();
  const onRun = (run: TestRun): void => {
    const evidence = new Evidence(run.scratch.project.runsDir);
    const [top = ''] = run.states.keys();
    for (const path of filesIn(evidence.workspace(top)))
      workspace.set(path, readMasked(join(evidence.workspace(top), path), masker));
    visits = visitsOf(run).map(({ name, path, visit }) => {
      const attempt = isTask(visit) ? outputOf(visit) : undefined;
      const outputs = visit.kind === 'run' && attempt?.process ? readOutputs(evidence, attempt, masker) : undefined;
      return {
        name,
        path,
        step: visit.step,
        status: visit.status,
        exitCode: attempt?.result?.exitCode ?? null,
        outputs,
      };
    });
  };
  try {
    const path = draft.writeIn(join(folder, TESTS_FOLDER));
    const [result] = (await runSuite(suite, findTests(suite.host.project, folder), { signal, onRun })) as [TestResult];
    const problems = result.problems.map((problem) => problem.replace(path, draft.name));
    return { result: { ...result, problems }, visits, workspace };
  } finally {
    await removeTree(folder);
  }
}
