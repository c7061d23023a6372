import { dirname, resolve } from 'node:path';
import type { Compiled } from '../../../core/workflow/compile/compile.ts';
import { Reader } from '../../../core/workflow/compile/reader.ts';
import { referenceRules } from '../../../core/workflow/rules/references.ts';
import type { Problem } from '../../../core/yaml/problem.ts';
import { isInside, statOf } from '../../../host/files/files.ts';
import { followed } from '../../../host/files/links.ts';
import type { Project } from '../../../host/project/project.ts';
import type { DefinitionLoader } from '../../../host/project/workflows/definitions.ts';
import { folderOf } from '../../../host/project/workflows/snapshot.ts';
import { StepNames, stepsOf } from '../model/step-names.ts';
import { fixturesOf, standInsOf, type TestCase, withSpellings } from '../model/test-case.ts';
import { testRules } from '../model/test-rules.ts';
import { findTests, type TestFile } from './find-tests.ts';

/** Checks a test against its workflow, and reports each mistake in the test's file. */
export function readTest(project: Project, found: TestFile, compiled: Compiled, names: StepNames): TestCase {
  const { name, path, file, spec } = found;
  const folder = dirname(path);
  const noFiles = (): { error: string } => ({ error: 'A test has no prompt files.' });
  const { declared } = compiled.reader;
  const reader = new Reader(file, noFiles, declared);
  const checks = (spec.expect?.checks ?? []).map((source, index) =>
    reader.expression(source, ['expect', 'checks', index], { list: compiled.workflow.finally }),
  );
  for (const key of Object.keys(spec.steps ?? {}))
    for (const { step } of names.stepsNamed(key))
      for (const [{ json }, at] of step.kind === 'wait' ? standInsOf(spec, key) : [])
        new Reader(file, noFiles, declared).value(json ?? null, [...at, 'json'], { list: step.list });
  for (const complaint of [...testRules(spec, names), ...referenceRules({ ...compiled, reader })])
    file.report(complaint);
  for (const [fixture, at] of fixturesOf(spec)) {
    const fault = fixtureFault(project, folder, fixture);
    if (fault) file.report({ at, rule: 'missing-file', ...fault });
  }
  return { name, folder, file, spec: withSpellings(file, spec), checks };
}

/** The problems in the tests of some workflows, for `validate`. */
export function testProblems(project: Project, { definitions, compiled }: DefinitionLoader): Problem[] {
  return [...definitions].flatMap(([workflow, definition]) => {
    const found = findTests(project, folderOf(project, definition));
    const names = new StepNames(found.length > 0 ? stepsOf(definitions, workflow) : []);
    return found.flatMap((test) => readTest(project, test, compiled.get(workflow) as Compiled, names).file.problems);
  });
}

/** A failure shows what a fixture holds, so a test must not be able to name the user's other files. */
function fixtureFault(project: Project, folder: string, given: string): { problem: string; fix: string } | undefined {
  const path = resolve(folder, given);
  if (!statOf(path))
    return {
      problem: `There is no fixture ${project.shorten(path)}.`,
      fix: `Give a path from the test's folder, or the content itself as { text: … }.`,
    };
  const isOwn = [project.root, dirname(folder)].some((root) => isInside(followed(root), followed(path)));
  const hasSecrets = project.isHidden(path) || isInside(followed(path), followed(project.root));
  return isOwn && !hasSecrets
    ? undefined
    : { problem: `${given} is outside the project, or hidden from steps.`, fix: "Copy it into the test's folder." };
}
