import { codeQuestion, onceQuestion } from '../../core/next/questions.ts';
import { instanceKey, type Visit } from '../../core/next/state.ts';
import { isSideRun } from '../../core/runs/purpose.ts';
import { list } from '../../core/text/words.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import { codeFiles, codeHash } from '../../host/project/workflows/step-files.ts';
import { wasPutBack } from '../../host/store/journal/restores.ts';
import { ask } from '../decisions/ask.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { mayStart } from '../reviewed/around-step.ts';

/**
 * Opens any decision that must be answered before an attempt, and then returns undefined. If none is needed, returns
 * the hash of the code to run.
 */
export async function checkBeforeAttempt(run: ActiveRun, visit: Visit<TaskStep>): Promise<string | undefined> {
  const { state } = run;
  const { step, scope, own } = visit;
  if (step.once && !own.mayRepeat) {
    const earlier = state.started.get(instanceKey(step, scope.items));
    if (earlier || (await wasPutBack(run.runtime.store.db, run.topRun)))
      return void ask(run, onceQuestion(state, visit, earlier));
  }
  if (!(await mayStart(run, visit))) return undefined;

  const before = (Object.hasOwn(run.definition.code, step.address) && run.definition.code[step.address]) || {};
  const now = await codeFiles(step, run.folder);
  const hash = codeHash(step, now);
  const changed = Object.keys({ ...before, ...now }).filter((path) => before[path] !== now[path]);
  // A side run works in a staged copy whose code is expected to change, so nobody is asked about that.
  if (isSideRun(state.created)) return hash;
  if (changed.length === 0 || hash === state.acceptedCode.get(step.address)) return hash;
  return void ask(run, codeQuestion(state, visit, hash, list(changed)));
}
