import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { outputOf, type Visit } from '../../../core/next/state.ts';
import { count, list } from '../../../core/text/words.ts';
import { isTask } from '../../../core/workflow/step-kinds.ts';
import type { Evidence } from '../../../host/evidence/evidence.ts';
import { isInside, statOf } from '../../../host/files/files.ts';
import { followed } from '../../../host/files/links.ts';
import { fullPath } from '../../../runtime/step-inputs/paths.ts';
import { asText, readContent } from '../files/fixtures.ts';
import { firstDifference } from '../model/pattern.ts';
import type { TestCase } from '../model/test-case.ts';
import type { Content, StepExpectation } from '../model/test-schema.ts';
import type { TestRun } from './test-run.ts';

/** How a visit differs from what was expected of it. It completes a sentence that starts with the step's name. */
export function stepDifference(
  { test }: TestRun,
  evidence: Evidence,
  visit: Visit,
  expected: StepExpectation,
): string | undefined {
  const { status = 'succeeded', exit_code, text_file, text, files = {} } = expected;
  if (visit.status !== status)
    return `was expected to end as ${status}, but ended as ${visit.status}. ${visit.error ?? ''}`.trim();
  const attempt = isTask(visit) ? outputOf(visit) : undefined;
  const { exitCode = null, files: written = {} } = attempt?.result ?? {};
  if (exit_code !== undefined && exitCode !== exit_code)
    return `was expected to exit with ${exit_code}, but its code was ${exitCode}.`;

  const printed = text_file ?? (text === undefined ? undefined : { text });
  const inText = printed && contentDifference(test, printed, attempt ? evidence.stdout(attempt) : Buffer.alloc(0));
  if (inText) return `printed text that ${inText}`;
  for (const [name, content] of Object.entries(files)) {
    if (!attempt || !Object.hasOwn(written, name))
      return `was expected to write ${name}, but wrote ${list(Object.keys(written)) || 'no files'}.`;
    const inFile =
      content !== true && contentDifference(test, content, readFileSync(join(evidence.outputDir(attempt), name)));
    if (inFile) return `wrote ${name}, which ${inFile}`;
  }
  return undefined;
}

/** How a file that a run has left differs from what was expected. */
export function fileDifference(
  { test, scratch, suite }: TestRun,
  workspace: string,
  name: string,
  expected: Content | true,
): string | undefined {
  const { project } = scratch;
  const roots = { RUN_WORKSPACE: workspace, STATE_DIR: project.stateDir(suite.workflow) };
  const path = followed(fullPath(name, join(project.workflowsDir, suite.workflow), roots) ?? '/');
  // The engine reads outside the sandbox, and a script may have left a link to anywhere.
  if (!isInside(project.root, path) || !statOf(path)?.isFile())
    return `Expected the file ${name}, but the run left none.`;
  const difference = expected === true ? undefined : contentDifference(test, expected, readFileSync(path));
  return difference && `${name} ${difference}`;
}

function contentDifference({ folder }: TestCase, expected: Content, actual: Buffer): string | undefined {
  const wanted = readContent(folder, expected);
  if (wanted.equals(actual)) return undefined;
  const pattern = asText(wanted);
  return pattern === undefined
    ? `differs from the expected ${count(wanted.length, 'byte')}, and has ${actual.length}.`
    : firstDifference(pattern, actual.toString());
}
