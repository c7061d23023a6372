import { canonicalJson } from '../../../core/json/json.ts';
import { contextAt } from '../../../core/next/context.ts';
import { outputOf, type RunState, type Visit } from '../../../core/next/state.ts';
import { STDERR } from '../../../core/runs/evidence.ts';
import { shortPath } from '../../../core/runs/paths.ts';
import type { RunSummary } from '../../../core/runs/run-summary.ts';
import { count } from '../../../core/text/words.ts';
import { isTask } from '../../../core/workflow/step-kinds.ts';
import type { Evidence } from '../../../host/evidence/evidence.ts';
import { readRange } from '../../../host/files/files.ts';
import { declaredNames, explainCheck, showValue } from '../model/explain-check.ts';
import { fullName } from '../model/step-names.ts';
import { problemAt } from '../model/test-case.ts';
import { fileDifference, stepDifference } from './differences.ts';
import type { TestRun } from './test-run.ts';

const STDERR_BYTES = 1500;

/** The visits of a test's runs in the order that they started, each with its full name and its path from the top. */
export function visitsOf({ visited, states }: TestRun): { name: string; path: string; visit: Visit }[] {
  return visited.map(({ run, path }) => {
    const { created, visits } = states.get(run) as RunState;
    const whole = [...created.ancestors.map((above) => above.path), path].join('/');
    return { name: fullName(created, path), path: whole, visit: visits.get(path) as Visit };
  });
}

/** Compares a run that has ended with its test's `expect`, and returns each difference. */
export function judge(run: TestRun, evidence: Evidence, ended: RunSummary): string[] {
  const { test, suite } = run;
  const state = run.states.get(ended.id) as RunState;
  const { status = 'succeeded', outputs = {}, steps = {}, files = {} } = test.spec.expect ?? {};
  const visits = visitsOf(run);
  const problems: string[] = [];
  const report = (at: (string | number)[], message: string | undefined): void => {
    if (message) problems.push(problemAt(test, ['expect', ...at], message));
  };

  if (ended.status !== status) {
    const failed = visits.findLast(({ visit }) => isTask(visit) && visit.status === 'failed')?.visit;
    const details = [ended.error, ended.status === 'failed' && failed && endOfStderr(evidence, failed)];
    report(
      ['status'],
      [`Expected the status ${status}, but the run ${ended.status}.`, ...details.filter(Boolean)].join('\n'),
    );
  }
  for (const [key, expected] of Object.entries(steps)) {
    const named = visits.filter(({ name }) => suite.names.keyFor([key], name));
    const isList = Array.isArray(expected);
    if (isList ? named.length !== expected.length : named.length === 0)
      report(
        ['steps', key],
        `Expected ${isList ? count(expected.length, 'visit') : 'a visit'} to "${key}", but it had ${named.length}.`,
      );
    for (const [index, { path, visit }] of named.entries()) {
      const own = isList ? expected[index] : expected;
      const difference = own && stepDifference(run, evidence, visit, own);
      report(['steps', key, ...(isList ? [index] : [])], difference && `"${shortPath(path)}" ${difference}`);
    }
  }
  for (const [name, expected] of Object.entries(files))
    report(['files', name], fileDifference(run, evidence.workspace(ended.id), name, expected));
  for (const [name, expected] of Object.entries(outputs)) {
    const actual = state.conclusion?.outputs[name];
    const came = actual === undefined ? 'the run has no such output' : `it is ${showValue(actual)}`;
    if (canonicalJson(actual) !== canonicalJson(expected))
      report(['outputs', name], `Expected the output "${name}" to be ${showValue(expected)}, but ${came}.`);
  }

  // A failure in `finally` changes the run's status after its conclusion was recorded.
  const conclusion = state.conclusion && { ...state.conclusion, status: ended.status as 'failed', error: ended.error };
  const context = contextAt({ ...state, conclusion }, evidence, { scope: state.cleanup });
  const declared = declaredNames(suite.compiled);
  for (const [index, check] of test.checks.entries()) report(['checks', index], explainCheck(check, context, declared));
  return problems;
}

/** A test's evidence is thrown away, so a failure shows what the step's log would have. */
function endOfStderr(evidence: Evidence, visit: Visit): string | undefined {
  const attempt = isTask(visit) ? outputOf(visit) : undefined;
  const bytes = attempt?.result?.records[STDERR]?.bytes ?? 0;
  if (!attempt || bytes === 0) return undefined;
  const text = readRange(evidence.path(attempt.dir, STDERR), Math.max(0, bytes - STDERR_BYTES), STDERR_BYTES)
    .toString()
    .trim();
  return text.includes('\n') ? `The end of its stderr:\n${text.replace(/^/gm, '  ')}` : undefined;
}
