import { join } from 'node:path';
import { render } from '../../../core/expression/template.ts';
import { isObject, type JsonObject } from '../../../core/json/json.ts';
import { spelledJson } from '../../../core/json/spelling.ts';
import type { Visit } from '../../../core/next/state.ts';
import { STDERR, STDOUT } from '../../../core/runs/evidence.ts';
import type { AttemptResult } from '../../../core/runs/run-events.ts';
import { count } from '../../../core/text/words.ts';
import { SET_OUTPUT } from '../../../core/turns/turn-events.ts';
import { visitId } from '../../../core/waiting/lock-queue.ts';
import { groupsAround } from '../../../core/workflow/navigate.ts';
import type { ChildStep, TaskStep } from '../../../core/workflow/workflow.ts';
import { AttemptFolder, attemptDir } from '../../../host/evidence/attempt-folder.ts';
import { newId } from '../../../host/ids.ts';
import { checkBeforeAttempt } from '../../../runtime/attempt/check-before-attempt.ts';
import { finishAttempt } from '../../../runtime/attempt/finish-attempt.ts';
import { workdirOf } from '../../../runtime/attempt/job.ts';
import type { ActiveRun } from '../../../runtime/engine/active-run.ts';
import { inputsFor } from '../../../runtime/engine/commands/child.ts';
import { mayStart } from '../../../runtime/reviewed/around-step.ts';
import { fullPath, rootsOf } from '../../../runtime/step-inputs/paths.ts';
import { placeAll, placeContent, readContent } from '../files/fixtures.ts';
import { fullName } from '../model/step-names.ts';
import type { StandIn } from '../model/test-schema.ts';
import type { TestRun } from './test-run.ts';

/**
 * The stand-in for an attempt at a visit, counted from 0. Undefined if the test has none for the step. If its list has
 * run out, that also fails the test.
 */
export function standInFor(test: TestRun, run: ActiveRun, visit: Visit, attempt: number): StandIn | undefined {
  const { standIns, taken } = test;
  const key = standIns.keyFor(fullName(run.state.created, visit.path));
  if (key === undefined) return undefined;
  const isInLoop = (from: ActiveRun, { step }: Visit): boolean =>
    [...groupsAround(step)].some(({ loop }) => loop) ||
    (from.parent ? isInLoop(from.parent.run, from.parent.visit) : false);
  const id = visitId({ run: run.id, path: visit.path });
  const last = taken.get(id);
  // Outside a loop, the rest of a list is there for the retries.
  const isRetry = last && last.attempt < attempt && !Array.isArray(last.given);
  const given = !last || (isRetry && standIns.left(key) > 0 && !isInLoop(run, visit)) ? standIns.take(key) : last.given;
  if (given === undefined) {
    const visits = standIns.timesTaken(key);
    const problem = `"${key}" has ${count(visits - 1, 'stand-in')}, and the run came to it ${count(visits, 'time')}.`;
    test.fail(['steps', key], `${problem}\nAdd one to the list, or give a single stand-in for every visit.`);
    return undefined;
  }
  taken.set(id, { given, attempt });
  return (Array.isArray(given) ? given[Math.min(attempt, given.length - 1)] : given) ?? {};
}

export function isFailure({ exit_code, error, timed_out }: StandIn): boolean {
  return Boolean(exit_code || error || timed_out);
}

/** Records an attempt that gave what a stand-in says. The engine then seals and judges it like any other. */
export async function attemptWith(
  test: TestRun,
  run: ActiveRun,
  visit: Visit<TaskStep>,
  given: StandIn,
): Promise<void> {
  const codeHash = await checkBeforeAttempt(run, visit);
  if (codeHash === undefined) return;
  const { path, step, scope, own } = visit;
  const context = run.context({ scope });
  // A real attempt fails if one of these has no value, so the test must too.
  const input = step.kind === 'agent' ? step.prompt : step.kind === 'run' ? step.stdin : step.remote;
  for (const template of [...Object.values(step.env), input, step.workdir]) if (template) render(template, context);

  const attempt = own.attempts.length + 1;
  const folder = AttemptFolder.create(run.runtime.evidence, attemptDir(run.id, path, attempt), run.secrets().masker);
  try {
    writeOutputs(test, step, given, folder);
    for (const [name, content] of Object.entries(given.writes ?? {})) {
      test.scratch.isUsed = true;
      const cwd = workdirOf(run, step, context) ?? (step.kind === 'agent' ? folder.outputDir : run.folder);
      const target = fullPath(name, cwd, rootsOf(run, step)) ?? join(cwd, name);
      placeContent(test.test.folder, content, target, test.scratch.project.root);
    }
    const agent = step.kind === 'agent' ? step.agent : undefined;
    const { dir } = folder;
    run.ledger.stage({
      type: 'attempt.started',
      path,
      attempt,
      dir,
      process: null,
      codeHash,
      inputs: [],
      sandbox: 'none',
      agent,
    });
    const { error, exit_code: code = error ? 1 : 0, timed_out } = given;
    await finishAttempt(
      run,
      visit,
      {
        inspect: async (result) => (given.skip_expect ? withoutFailedChecks(result) : result),
        judge: async (result) => (error ? { ...result, status: 'failed', error } : result),
      },
      folder,
      { code, cause: timed_out ? 'timeout' : 'exit' },
      undefined,
    );
  } finally {
    folder.abandon();
  }
}

function withoutFailedChecks(result: AttemptResult): AttemptResult {
  const checks = result.checks.filter(({ passed }) => passed);
  return checks.length === result.checks.length ? result : { ...result, checks, status: 'succeeded', error: null };
}

function writeOutputs({ test }: TestRun, step: TaskStep, given: StandIn, folder: AttemptFolder): void {
  const json = given.json === undefined ? undefined : `${spelledJson(given.json)}\n`;
  const text = given.text_file ? readContent(test.folder, given.text_file) : given.text;
  folder.record(STDOUT).write(text ?? json ?? '');
  folder.record(STDERR).write(given.stderr ?? '');
  placeAll(test.folder, given.files, folder.outputDir);
  if (step.kind === 'agent' && json && text !== undefined)
    placeAll(test.folder, { [SET_OUTPUT]: { text: json } }, folder.outputDir);
}

/** Records that a child run ended as a stand-in says, without starting one. */
export async function childWith(run: ActiveRun, visit: Visit<ChildStep>, { json, error }: StandIn): Promise<void> {
  const { path, own } = visit;
  if (!own.run) {
    if (!(await mayStart(run, visit))) return;
    run.ledger.stage({ type: 'child.started', path, run: newId('r'), inputs: inputsFor(run, visit) });
  }
  run.ledger.stage({
    type: 'child.finished',
    path,
    status: error ? 'failed' : 'succeeded',
    error: error ?? null,
    outputs: isObject(json) ? (json as JsonObject) : {},
    epoch: own.retries + 1,
    agents: [],
  });
}
