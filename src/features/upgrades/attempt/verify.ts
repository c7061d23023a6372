import { basename, join } from 'node:path';
import type { CheckResult } from '../../../core/runs/evidence.ts';
import { matcher } from '../../../core/staging/copy-scope.ts';
import { list, truncate } from '../../../core/text/words.ts';
import { diskFull } from '../../../host/disk/disk.ts';
import { removeTree } from '../../../host/files/files.ts';
import { newId } from '../../../host/ids.ts';
import { type Copy, copyFolder } from '../../../host/staging/copy.ts';
import { historyOf } from '../../../host/store/journal/history.ts';
import { type StagedChange, workflowTests } from '../../../runtime/feature/workflow-tests.ts';
import { driveSideRun, startSideRun } from '../../../runtime/purposes/side-run.ts';
import type { Check } from '../model/rung-schema.ts';
import { Interrupted, type UpgradeContext } from '../runner/context.ts';
import { copyState } from './staged-state.ts';
import { asJson, stageOf, type UpgradeSubject } from './subject.ts';

type Verifier = Pick<UpgradeContext, 'runtime' | 'workflow' | 'signal'>;

const NAME_CHARACTERS = 200;

/** Runs every check of a rung. Commands get their own copies of `copy` and `state`, so no check can change either. */
export async function verify(
  verifier: Verifier,
  subject: UpgradeSubject,
  whole: Copy,
  state: string | null,
): Promise<CheckResult[]> {
  const copy = await withoutTests(verifier, subject, whole);
  const commands = await runCommands(verifier, subject, copy, state);
  return subject.verify.map((check, index) => {
    const detail = 'run' in check ? commands(index) : pathFault(check, copy, subject.leftOut);
    return { check: truncate(nameOf(check), NAME_CHARACTERS), passed: !detail, ...(detail && { detail }) };
  });
}

/** Runs the workflow's own tests on a staged change, as further checks. */
export async function runTests({ runtime, signal }: Verifier, change: StagedChange): Promise<CheckResult[]> {
  try {
    return (await (await workflowTests(runtime))?.check(runtime, change, signal)) ?? [];
  } catch (error) {
    throw signal?.aborted ? new Interrupted() : error;
  }
}

/**
 * A fixture may hold just what a rung removes, and no agent may change it. So checks do not see the workflow's tests,
 * unless one of them is about those.
 */
async function withoutTests({ runtime }: Verifier, { verify }: UpgradeSubject, copy: Copy): Promise<Copy> {
  if (verify.some((check) => /\btests\b/.test(nameOf(check)))) return copy;
  const tests = (await workflowTests(runtime))?.filesIn(runtime.project, copy.dir) ?? [];
  const isTest = (path: string): boolean => tests.some((test) => `${path}/`.startsWith(`${test}/`));
  return { ...copy, tree: new Map([...copy.tree].filter(([path]) => !isTest(path))) };
}

export function nameOf(check: Check): string {
  if ('run' in check) return `run: ${check.run.trim()}`;
  return 'absent' in check ? `absent: ${check.absent}` : `present: ${check.present}`;
}

export function describeFailures(checks: CheckResult[]): string | undefined {
  const failed = checks.filter(({ passed }) => !passed);
  return failed.map(({ check, detail }) => `The check "${check}" failed. ${detail}`).join('\n') || undefined;
}

function pathFault(check: Exclude<Check, { run: string }>, { tree }: Copy, leftOut: string[] = []): string | undefined {
  const isNamed = matcher(['absent' in check ? check.absent : check.present]);
  const found = [...tree.keys()].filter(isNamed);
  if ('present' in check) return found.length > 0 ? undefined : 'It is not there.';
  if (found.length > 0) return `Still there: ${list(found)}.`;
  const unseen = leftOut.find(isNamed);
  return unseen && `The workflow has ${unseen}, which the copy leaves out. Name it under the rung's "include".`;
}

/**
 * Runs the `run` checks as the steps of a separate run, so that each has logs. Returns a function that gives a check's
 * error by its index, or undefined if it passed.
 */
async function runCommands(
  { runtime, workflow, signal }: Verifier,
  subject: UpgradeSubject,
  copy: Copy,
  state: string | null,
): Promise<(index: number) => string | undefined> {
  const steps = subject.verify.flatMap((check, index) =>
    'run' in check ? [{ id: `check-${index + 1}`, ...check, on_error: 'continue' }] : [],
  );
  if (steps.length === 0) return () => undefined;
  const stage = stageOf(runtime.project, workflow, subject);
  const { dir, tree } = await copyFolder(copy.dir, stage.scratch());
  for (const path of tree.keys()) if (!copy.tree.has(path)) await removeTree(join(dir, path));
  const ownState = state && (await copyState(state, stage.scratch()));
  const id = newId('r');
  await startSideRun(runtime, {
    id,
    workflow,
    purpose: 'upgrade',
    subject: asJson({ ...subject, checking: basename(dir), checkingState: ownState && basename(ownState) }),
    file: subject.file,
    yaml: JSON.stringify({ steps }),
    texts: {},
  });
  const result = await driveSideRun(runtime, id, { signal });
  await removeTree(dir);
  if (ownState) await removeTree(ownState);
  const { visits, conclusion } = await historyOf(runtime.store, id);
  if (result === 'interrupted' && !signal?.aborted) throw diskFull();
  if (conclusion?.status !== 'succeeded') throw new Interrupted();
  return (index) => {
    const visit = visits.get(`check-${index + 1}#1`);
    return visit?.status === 'succeeded' ? undefined : `${visit?.error} Its logs are in the run ${id}.`;
  };
}
