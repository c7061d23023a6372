import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { CountersignError } from '../../../core/errors.ts';
import type { Project } from '../../../host/project/project.ts';
import { requireProject } from '../../../host/project/require-project.ts';
import { diffView } from '../../../runtime/purposes/diff-view.ts';
import { requireWorkflow } from '../../../runtime/runs/workflow-names.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { offLadderObstacle } from '../contract/check-declared.ts';
import { declaredContract } from '../contract/workflow-file.ts';
import { answerTo, type BlockWithDecision, isCurrent, isWaived } from '../model/block-rules.ts';
import type { UpgradeState } from '../model/events.ts';
import { type Ladder, withoutDrafts } from '../model/ladder.ts';
import { isSameVersion } from '../model/version.ts';
import { findBlock } from '../runner/block.ts';
import { createContext, type OpenLadder, openLadder } from '../runner/create-context.ts';
import { findAttempt, findUpgradeState, listAttempts } from '../store.ts';
import {
  attemptHeadline,
  rungView,
  type StuckView,
  type UpgradeAttemptView,
  type UpgradeStatusView,
} from '../views.ts';

const LISTED_ATTEMPTS = 50;

/** For each workflow: its pending rungs, why it is blocked, and the command to run next. It changes nothing. */
export async function upgrades(runtime: Runtime, workflow?: string): Promise<UpgradeStatusView[]> {
  const names = chosenWorkflows(runtime.project, workflow);
  const ladder = await openLadder(runtime);
  const views: UpgradeStatusView[] = [];
  for (const name of names) {
    // Yield to the event loop, so that reading a large fleet's files does not delay a server's timers.
    await yieldToEventLoop();
    const attempts = workflow === undefined ? [] : await listAttempts(runtime.store.db, name, LISTED_ATTEMPTS);
    views.push({ ...(await statusView(runtime, ladder, name)), attempts: attempts.map(attemptHeadline) });
  }
  return views;
}

/** One attempt at a rung, with its checks and its diff. */
export async function upgradeAttempt(runtime: Runtime, id: string): Promise<UpgradeAttemptView> {
  const attempt = await findAttempt(runtime.store.db, id);
  if (!attempt) throw new CountersignError('not_found', `There is no upgrade attempt ${id}.`);
  return { ...attemptHeadline(attempt), ...diffView(runtime, attempt.diff) };
}

export function chosenWorkflows(project: Project, workflow: string | undefined): string[] {
  requireProject(project);
  if (workflow === undefined) return project.workflowNames();
  requireWorkflow(project, workflow);
  return [workflow];
}

async function statusView(
  runtime: Runtime,
  open: OpenLadder,
  workflow: string,
): Promise<Omit<UpgradeStatusView, 'attempts'>> {
  const { ladder } = open;
  const row = { workflow, contract: null, current: ladder.current, owed: [], stuck: null, next: null };
  let contract: string | null;
  try {
    contract = declaredContract(createContext(runtime, open, workflow, {}));
  } catch (error) {
    if (!(error instanceof CountersignError)) throw error;
    return { ...row, status: 'unreadable', next: ['validate', workflow] };
  }
  const upgradeState = await findUpgradeState(runtime.store.db, workflow);
  if (ladder.current === null || (contract === null && upgradeState.contract === null))
    return { ...row, contract, status: 'off_ladder' };

  const verifiedContract = isSameVersion(upgradeState.claimed, contract) ? upgradeState.contract : contract;
  const owed = (verifiedContract !== null && ladder.path(verifiedContract)) || [];
  const known = { ...row, contract, owed: owed.map(rungView), next: ['upgrade', workflow] };
  const found = await findBlock(runtime.store, upgradeState);
  const obstacle = offLadderObstacle(ladder, upgradeState, contract);
  const asked =
    found && (obstacle ? found.block.key === obstacle.key : isCurrent(found.block, ladder, contract, verifiedContract))
      ? found
      : undefined;
  const answer = answerTo(asked);
  if (asked && answer !== 'accept' && answer !== 'retry') {
    const { strikes } = runtime.settings();
    const next = asked.decision.answer ? ['upgrade', workflow, '--retry'] : ['show', asked.decision.id];
    return {
      ...known,
      status: isWaived(asked, strikes) ? 'on_old' : 'blocked',
      stuck: stuckView(asked, strikes),
      next,
    };
  }
  if (obstacle && answer !== 'accept') {
    const { from, to, result, reason } = obstacle;
    const unasked = { attempt: null, decision: null, answer: null, strikes: 0, strike_limit: null };
    return { ...known, status: 'blocked', stuck: { from, to, result, reason, ...unasked } };
  }
  const status = statusOf(ladder, upgradeState, verifiedContract);
  return { ...known, status, next: status === 'current' || status === 'off_ladder' ? null : known.next };
}

function statusOf(ladder: Ladder, upgradeState: UpgradeState, contract: string | null): UpgradeStatusView['status'] {
  if (contract === null) return 'off_ladder';
  const owed = ladder.path(contract) ?? [];
  if (owed.length > 0) return upgradeState.attempt ? 'upgrading' : withoutDrafts(owed).length > 0 ? 'owes' : 'draft';
  return isSameVersion(upgradeState.contract, contract) && upgradeState.manifest !== null ? 'current' : 'unverified';
}

function stuckView(asked: BlockWithDecision, limit: number): StuckView {
  const { from, to, result, reason, attempt, decision, strikes, isWaivable } = asked.block;
  const answer = answerTo(asked) ?? null;
  return {
    from,
    to,
    result,
    reason,
    attempt,
    decision,
    answer,
    strikes,
    strike_limit: isWaivable && !answer ? limit : null,
  };
}
