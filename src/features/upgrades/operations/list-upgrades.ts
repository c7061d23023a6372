import { setImmediate as yieldTurn } from 'node:timers/promises';
import { CountersignError } from '../../../core/errors.ts';
import type { Project } from '../../../host/project/project.ts';
import { requireProject } from '../../../host/project/require-project.ts';
import { diffView } from '../../../runtime/purposes/diff-view.ts';
import { requireWorkflow } from '../../../runtime/runs/workflow-names.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { offLadderObstacle } from '../contract/check-declared.ts';
import { claimedContract } from '../contract/workflow-file.ts';
import { type AskedBlock, answerTo, isCurrent, isWaived } from '../model/block-rules.ts';
import type { Standing } from '../model/events.ts';
import { type Ladder, released } from '../model/ladder.ts';
import { isSameVersion } from '../model/version.ts';
import { findBlock } from '../runner/block.ts';
import { climberFor, type OpenLadder, openLadder } from '../runner/create-context.ts';
import { findAttempt, findStanding, listAttempts } from '../store.ts';
import { attemptHeadline, rungView, type StandingView, type StuckView, type UpgradeAttemptView } from '../views.ts';

const LISTED_ATTEMPTS = 50;

/** What each workflow owes, why it is stuck and what to type next. It changes nothing. */
export async function upgrades(runtime: Runtime, workflow?: string): Promise<StandingView[]> {
  const names = chosenWorkflows(runtime.project, workflow);
  const ladder = await openLadder(runtime);
  const views: StandingView[] = [];
  for (const name of names) {
    // Reading a large fleet's files must not hold up a server's timers.
    await yieldTurn();
    const attempts = workflow === undefined ? [] : await listAttempts(runtime.store.db, name, LISTED_ATTEMPTS);
    views.push({ ...(await standingView(runtime, ladder, name)), attempts: attempts.map(attemptHeadline) });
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

async function standingView(
  runtime: Runtime,
  open: OpenLadder,
  workflow: string,
): Promise<Omit<StandingView, 'attempts'>> {
  const { ladder } = open;
  const row = { workflow, contract: null, current: ladder.current, owed: [], stuck: null, next: null };
  let contract: string | null;
  try {
    contract = claimedContract(climberFor(runtime, open, workflow, {}));
  } catch (error) {
    if (!(error instanceof CountersignError)) throw error;
    return { ...row, status: 'unreadable', next: ['validate', workflow] };
  }
  const standing = await findStanding(runtime.store.db, workflow);
  if (ladder.current === null || (contract === null && standing.contract === null))
    return { ...row, contract, status: 'off_ladder' };

  const believed = isSameVersion(standing.claimed, contract) ? standing.contract : contract;
  const owed = (believed !== null && ladder.path(believed)) || [];
  const known = { ...row, contract, owed: owed.map(rungView), next: ['upgrade', workflow] };
  const found = await findBlock(runtime.store, standing);
  const obstacle = offLadderObstacle(ladder, standing, contract);
  const asked =
    found && (obstacle ? found.block.key === obstacle.key : isCurrent(found.block, ladder, contract, believed))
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
  const status = statusOf(ladder, standing, believed);
  return { ...known, status, next: status === 'current' || status === 'off_ladder' ? null : known.next };
}

function statusOf(ladder: Ladder, standing: Standing, contract: string | null): StandingView['status'] {
  if (contract === null) return 'off_ladder';
  const owed = ladder.path(contract) ?? [];
  if (owed.length > 0) return standing.attempt ? 'upgrading' : released(owed).length > 0 ? 'owes' : 'draft';
  return isSameVersion(standing.contract, contract) && standing.manifest !== null ? 'current' : 'unverified';
}

function stuckView(asked: AskedBlock, limit: number): StuckView {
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
