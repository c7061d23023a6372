import { isAccountFailure } from '../../../core/agents/account.ts';
import { runStream } from '../../../core/journal/streams.ts';
import { RunHistory } from '../../../core/runs/run-history.ts';
import { WHOLE_STATE } from '../../../core/staging/copy-scope.ts';
import { type Change, fileChanges, STATE_PREFIX } from '../../../core/staging/promotion.ts';
import { truncate } from '../../../core/text/words.ts';
import type { Comparison } from '../../../host/staging/diff.ts';
import { faultOf, whyNotPromotable } from '../../../host/staging/faults.ts';
import type { Stage } from '../../../host/staging/stage.ts';
import type { StateChange } from '../../../host/staging/state-swap.ts';
import { changesBetween } from '../../../host/staging/tree.ts';
import { lastReply, maskerFor, saveDiff } from '../../../runtime/purposes/staged-work.ts';
import { endsInQuestion, whyDeclined } from '../agent/declining.ts';
import { refuseBreakage, restoreContract } from '../contract/workflow-file.ts';
import { loadLadder } from '../ladder/load.ts';
import type { RungAttempt } from '../model/events.ts';
import type { UpgradeContext } from '../runner/context.ts';
import { type AttemptSubject, stageOf, subjectOf } from './subject.ts';
import { describeFailures, runTests, verify } from './verify.ts';

const REASON_CHARACTERS = 20_000;

/** Staged changes that have passed the rung's checks, and may be promoted to the real folder. */
export interface Passed extends Pick<AttemptSubject['attempt'], 'contract' | 'scope'> {
  stage: Stage;
  to: string;
  changes: Change[];
  /** The frozen copy that holds the new files. */
  work: string;
  /** Set if the rung changed the workflow's state. */
  state?: StateChange | undefined;
}

/** If `passed` is set, `attempt` must be recorded only once the changes have been promoted. */
export interface Verdict {
  attempt: RungAttempt;
  passed?: Passed;
}

/** Judges an attempt by the files in its copy. Its run must have ended, so that no agent can still change them. */
export async function judge(context: UpgradeContext, blank: RungAttempt): Promise<Verdict> {
  const { runtime, workflow, folder } = context;
  const events = await runtime.store.events(runStream(blank.id));
  const history = new RunHistory(events);
  const subject = subjectOf<AttemptSubject>(history.created);
  const { manifest, contract, scope } = subject.attempt;
  const stage = stageOf(runtime.project, workflow, subject);
  const masker = maskerFor(runtime, history);
  const attempt = { ...blank };
  const stop = (result: RungAttempt['result'], reason: string): Verdict => ({
    attempt: { ...attempt, result, reason: truncate(masker.text(reason), REASON_CHARACTERS) },
  });
  const declined = whyDeclined(events.filter((event) => event.type === 'tool.called'));
  const notDone = (fault: string): Verdict => {
    const reply = lastReply(runtime, history);
    if (endsInQuestion(reply)) return stop('declined', `The agent asks: ${reply}`);
    return stop('failed', reply ? `${fault}\nThe agent said: ${reply}` : fault);
  };

  try {
    const original = await stage.reopen(subject.attempt.original);
    const work = await stage.result();
    if (original.tree.has(manifest)) restoreContract(work, manifest, contract);
    const changes = changesBetween(original.tree, work.tree);
    const state = await stateAfter(stage, subject);
    const compared: Comparison[] = [{ changes, before: original.dir, after: work.dir }];
    if (state) compared.push({ changes: state.changes, before: state.before, after: state.work, prefix: STATE_PREFIX });
    attempt.files = compared.flatMap((each) => fileChanges(each.changes, each.prefix));
    attempt.diff = await saveDiff(runtime, blank.id, compared, masker);

    const { status, error } = history.conclusion ?? {};
    if (declined) return stop('declined', declined);
    const hadNoSandbox = events.some((event) => event.type === 'step.refused' && event.cause === 'no_sandbox');
    if (status === 'cancelled' || (status === 'failed' && (hadNoSandbox || endedOnAccountFailure(history))))
      return stop('deferred', `${error}`);
    if (status !== 'succeeded') return notDone(`${error}`);
    if (!(await loadLadder(runtime.project, runtime.settings())).ladder.rungs.some(({ hash }) => hash === subject.hash))
      return stop('failed', `${subject.file}, or a file that it names, changed while the rung ran.`);
    const unfit =
      whyNotPromotable(changes, folder, scope) ?? (state && whyNotPromotable(state.changes, state.work, WHOLE_STATE));
    if (unfit) return stop('failed', unfit);

    attempt.checks = await verify(
      context,
      { ...subject, likeAgent: [...history.agents].at(-1) },
      work,
      state?.work ?? null,
    );
    const failures = describeFailures(attempt.checks);
    if (failures) return notDone(failures);
    await refuseBreakage(context, changes, work);
    const change = { workflow, folder, changes, source: work.dir, isByAgent: history.agents.size > 0 };
    const tested = await runTests(context, change);
    attempt.checks.push(...tested.map((it) => (it.detail ? { ...it, detail: masker.text(it.detail) } : it)));
    const failedTests = describeFailures(tested);
    if (failedTests) return notDone(failedTests);
    const passed = { stage, to: subject.to, contract, scope, changes, work: work.dir };
    return { attempt, passed: state?.changes.length ? { ...passed, state } : passed };
  } catch (error) {
    const fault = faultOf(error);
    return declined ? stop('declined', declined) : stop('failed', fault);
  }
}

/**
 * The changes that the steps made to their copy of the state, if they had one. `before` is a folder with the original.
 */
async function stateAfter(
  { state }: Stage,
  { attempt }: AttemptSubject,
): Promise<(StateChange & { before: string }) | undefined> {
  if (attempt.state === null) return undefined;
  const before = await state.reopen(attempt.state);
  const after = await state.result();
  return {
    changes: changesBetween(before.tree, after.tree),
    original: attempt.state,
    before: before.dir,
    work: after.dir,
  };
}

/**
 * Whether the last step failed on the agent's login, credit or usage limit. That affects every workflow and has its own
 * notice, so no decision is opened for this one.
 */
function endedOnAccountFailure({ visits }: RunHistory): boolean {
  const result = [...visits.values()].flatMap(({ attempts }) => attempts).at(-1)?.result;
  return Boolean(result && isAccountFailure(result));
}
