import type { AttemptResult } from '../../../core/runs/run-events.ts';
import type { LaunchedAgent } from '../../../core/settings/agent-settings.ts';
import type { Allowance, TurnFailure, Usage } from '../../../core/turns/trace.ts';
import { turnOutcome } from '../../agents/outcome.ts';
import type { Turn } from '../turn.ts';
import type { TurnBudget } from '../turn-budget.ts';
import { restartIfRenewed } from '../waiting/login-renewal.ts';
import { liftLimit, waitOutLimit } from '../waiting/usage-limits.ts';
import { applyToolReports } from './tool-reports.ts';

/** Judges a closed and sealed turn by what it used, how its agent ended and what it said. `expect` comes after. */
export async function judgeTurn(
  turn: Turn,
  agent: LaunchedAgent,
  { allowance, overdrawn }: TurnBudget,
  ran: AttemptResult,
): Promise<AttemptResult> {
  const { visit, folder, runtime, kind } = turn;
  const outcome = await turnOutcome(agent, folder, ran, runtime.clock.now());
  const { usage } = outcome;
  const failure: TurnFailure | undefined = overdrawn ? { cause: 'budget', message: overdrawn } : outcome.failure;

  const used = { ...ran, usage, concerns: [...ran.concerns, ...(failure ? [] : unmeasured(turn, allowance, usage))] };
  const reported = await applyToolReports(used, { ...turn, agent: visit.step.agent, dir: folder.dir });
  const judged = kind.judge?.(reported, turn) ?? reported;
  if (!failure && ran.exitCode === 0) await liftLimit(turn);
  if (!failure) return judged;
  // A question or a failure that it had already put stands, although the limit cut the rest short.
  if (failure.cause === 'usage_limit')
    return judged.status === 'succeeded' ? waitOutLimit(turn, judged, failure) : judged;
  // An agent that cannot renew its login may report the token that it still has as a bad key.
  const mayRestart = judged.status === 'succeeded' && (failure.cause === 'login' || failure.cause === 'bad_key');
  const restart = mayRestart && (await restartIfRenewed(turn, judged, { ...failure, cause: 'login' }));
  if (restart) return restart;
  return {
    ...judged,
    status: 'failed',
    error: failure.message,
    failure,
    ...(failure.cause === 'budget' && { final: true }),
  };
}

/** A budget that cannot be counted must not look as if it held. */
function unmeasured({ visit }: Turn, { tokens, usd }: Allowance, usage: Usage | undefined): string[] {
  const missing = [
    tokens !== undefined && !usage && 'tokens',
    usd !== undefined && (usage?.costUsd ?? null) === null && 'cost',
  ];
  const what = missing.filter(Boolean).join(' or ');
  return what ? [`The agent "${visit.step.agent}" reported no ${what}, so its budget could not be counted.`] : [];
}
