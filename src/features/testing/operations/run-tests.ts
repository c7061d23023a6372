import { dirname } from 'node:path';
import { CountersignError } from '../../../core/errors.ts';
import type { AgentWrite } from '../../../core/runs/agent-write.ts';
import { suggest } from '../../../core/text/words.ts';
import { requireProject } from '../../../host/project/require-project.ts';
import { locateWorkflow } from '../../../host/project/workflows/definitions.ts';
import { currentAgentWrites } from '../../../runtime/agent-writes/moved-workflows.ts';
import { requireWorkflow } from '../../../runtime/runs/workflow-names.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { findTests, otherYamlFiles, type TestFile } from '../files/find-tests.ts';
import { Coverage } from '../model/coverage.ts';
import type { NamedStep } from '../model/step-names.ts';
import { runSuite, type SuiteOptions } from '../runner/run-suite.ts';
import { loadSuite, type Suite } from '../runner/suite.ts';
import type { TestHost } from '../scratch/scratch.ts';
import type { TestReport, TestResult } from '../views.ts';

export interface TestRequest extends Pick<SuiteOptions, 'live' | 'signal' | 'onResult'> {
  /** A name in the project, or a path from `cwd`. Without it, every workflow is tested. */
  workflow?: string | undefined;
  cwd: string;
  /** Set for a caller from outside, who may not give a path. */
  isByName?: boolean;
  /** The names of the tests to run. If there are none, all are run. */
  names?: string[];
}

export async function runTests(host: TestHost, request: TestRequest): Promise<TestReport> {
  const { project } = host;
  const { workflow, cwd, names = [], live = [] } = request;
  if (workflow === undefined) requireProject(project);
  else if (request.isByName) requireWorkflow(project, workflow);
  const suites: [Suite, TestFile[]][] = [];
  const untested: string[] = [];
  const ignored: string[] = [];
  for (const name of workflow === undefined ? project.workflowNames() : [workflow]) {
    const file = locateWorkflow(project, cwd, name);
    const all = findTests(project, dirname(file.path));
    const found = chosen(all, names);
    ignored.push(...otherYamlFiles(project, dirname(file.path), all));
    if (found.length > 0) suites.push([await loadSuite(host, file), found]);
    else untested.push(file.name);
  }
  const loaded = suites.map(([suite]) => suite);
  if (loaded.every(({ errors }) => errors.length === 0)) for (const key of live) checkLive(key, loaded);

  const coverage = new Coverage();
  const tests: TestResult[] = [];
  for (const [suite, files] of suites) tests.push(...(await runSuite(suite, files, { ...request, coverage })));
  const unreached = (names.length > 0 ? [] : loaded)
    .flatMap(({ compiled, errors }) => (compiled && errors.length === 0 ? coverage.unreachedIn(compiled.workflow) : []))
    .filter(({ steps, options }) => steps.length + options.length > 0);
  return { tests, unreached, untested, ignored };
}

/** What a live step must know of the real project's store. */
export function unapprovedAgentWrites(runtime: Runtime): Promise<AgentWrite[]> {
  return currentAgentWrites(runtime);
}

function chosen(found: TestFile[], names: string[]): TestFile[] {
  const known = found.map(({ name }) => name);
  const wanted = names.map((name) => name.replace(/^.*\/|\.ya?ml$/g, ''));
  const unknown = wanted.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new CountersignError('not_found', `There is no test "${unknown}".`, { hint: suggest(unknown, known) });
  return found.filter(({ name }) => wanted.length === 0 || wanted.includes(name));
}

/** A live step has real effects, so its name must mean one script or agent step, in one workflow. */
function checkLive(key: string, suites: Suite[]): void {
  const canBeLive = ({ step }: NamedStep): boolean => step.kind === 'run' || step.kind === 'agent';
  const named = suites.flatMap(({ workflow, names }) => names.stepsNamed(key).map((step) => ({ ...step, workflow })));
  const [only, other] = named;
  if (only && other) {
    const isInTwo = named.some(({ workflow }) => workflow !== only.workflow);
    throw new CountersignError('usage', `--live ${key} names more than one step.`, {
      hint: isInTwo
        ? `Name the workflow: countersign test ${only.workflow} --live ${key}`
        : `Use its full name, such as ${only.name}.`,
    });
  }
  if (only && canBeLive(only)) return;
  const known = suites.flatMap(({ names }) => names.all.filter(canBeLive).map(({ name }) => names.shortest(name)));
  throw new CountersignError('usage', `--live ${key} names no script or agent step of a workflow that has tests.`, {
    hint: suggest(key, known),
  });
}
