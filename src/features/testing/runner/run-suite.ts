import { StepError } from '../../../core/errors.ts';
import { isError } from '../../../core/yaml/problem.ts';
import type { TestFile } from '../files/find-tests.ts';
import { readTest } from '../files/read-test.ts';
import type { Coverage } from '../model/coverage.ts';
import { describeProblem, problemAt } from '../model/test-case.ts';
import { openScratch, type Scratch } from '../scratch/scratch.ts';
import type { TestResult } from '../views.ts';
import { refuseIfInterrupted, runTest, type Verdict } from './run-test.ts';
import { startOf } from './start.ts';
import type { Suite } from './suite.ts';
import { TestRun } from './test-run.ts';

export interface SuiteOptions {
  /** The keys of the steps to run for real. */
  live?: string[] | undefined;
  coverage?: Coverage;
  signal?: AbortSignal | undefined;
  onResult?: ((result: TestResult) => void) | undefined;
  /** Called when a test's run has ended, while its evidence is still there. */
  onRun?: (run: TestRun) => void;
}

/** Runs some of a workflow's tests, one after another. Tests that change no file share one copy of the workflow. */
export async function runSuite(suite: Suite, files: TestFile[], options: SuiteOptions): Promise<TestResult[]> {
  const { host, compiled, errors, workflow } = suite;
  const { live = [], coverage, signal } = options;
  let scratch: Scratch | undefined;

  const verdictOn = async (file: TestFile): Promise<Partial<Verdict>> => {
    if (!compiled || errors.length > 0) return { problems: errors.map(describeProblem) };
    const test = readTest(host.project, file, compiled, suite.names);
    if (test.file.hasErrors) return { problems: test.file.problems.filter(isError).map(describeProblem) };
    try {
      const start = await startOf(host, compiled, test);
      if ('problems' in start) return start;
      const used = scratch?.isUsed ? scratch : undefined;
      if (used) scratch = undefined;
      await used?.remove();
      scratch ??= await openScratch(suite);
      const run = new TestRun(suite, test, scratch, live);
      const verdict = await runTest(run, start.run, signal);
      for (const state of run.states.values()) coverage?.add(state);
      options.onRun?.(run);
      return verdict;
    } catch (error) {
      if (!(error instanceof StepError)) throw error;
      return { problems: [problemAt(test, [], error.message)] };
    }
  };

  const results: TestResult[] = [];
  try {
    for (const file of files) {
      refuseIfInterrupted(signal);
      const began = performance.now();
      const { problems = [], warnings = [], live: outputs = [] } = await verdictOn(file);
      const result = {
        workflow,
        name: file.name,
        passed: problems.length === 0,
        problems,
        warnings,
        file: file.file.name,
        duration_ms: Math.round(performance.now() - began),
        live: outputs,
      };
      results.push(result);
      options.onResult?.(result);
    }
    return results;
  } finally {
    await scratch?.remove();
  }
}
