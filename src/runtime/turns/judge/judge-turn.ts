import { allowanceOf, whyOverdrawn } from '../../../core/next/budgets.ts';
import type { AttemptResult } from '../../../core/runs/run-events.ts';
import type { LaunchedAgent } from '../../../core/settings/agent-settings.ts';
import type { TurnFailure, Usage } from '../../../core/turns/trace.ts';
import { turnOutcome } from '../../agents/outcome.ts';
import type { Turn } from '../turn.ts';
import { liftLimit, waitOutLimit } from '../waiting/usage-limits.ts';
import { applyToolReports } from './tool-reports.ts';

/** Judges a closed and sealed turn by what it used, how its agent ended and what it said. `expect` comes after. */
export async function judgeTurn(turn: Turn, agent: LaunchedAgent, ran: AttemptResult): Promise<AttemptResult> {
  const { run, visit, folder, runtime, kind } = turn;
  const outcome = await turnOutcome(agent, folder, ran, runtime.clock.now());
  const { usage } = outcome;
  const overdrawn = whyOverdrawn(run.state, visit, usage);
  const failure: TurnFailure | undefined = overdrawn ? { cause: 'budget', message: overdrawn } : outcome.failure;

  const used = { ...ran, usage, concerns: [...ran.concerns, ...(failure ? [] : unmeasured(turn, usage))] };
  const reported = await applyToolReports(used, { ...turn, agent: visit.step.agent, dir: folder.dir });
  const judged = kind.judge?.(reported, turn) ?? reported;
  if (!failure && ran.exitCode === 0) await liftLimit(turn);
  if (!failure) return judged;
  // A question or a failure that it had already put stands, although the limit cut the rest short.
  if (failure.cause === 'usage_limit')
    return judged.status === 'succeeded' ? waitOutLimit(turn, judged, failure) : judged;
  return {
    ...judged,
    status: 'failed',
    error: failure.message,
    failure,
    ...(failure.cause === 'budget' && { final: true }),
  };
}

/** A budget that cannot be counted must not look as if it held. */
function unmeasured({ run, visit }: Turn, usage: Usage | undefined): string[] {
  const { tokens, usd } = allowanceOf(run.state, visit);
  const missing = [
    tokens !== undefined && !usage && 'tokens',
    usd !== undefined && (usage?.costUsd ?? null) === null && 'cost',
  ];
  const what = missing.filter(Boolean).join(' or ');
  return what ? [`The agent "${visit.step.agent}" reported no ${what}, so its budget could not be counted.`] : [];
}
