import { setTimeout as delay } from 'node:timers/promises';
import { hasNewToken, LOGIN_SYNC_MS } from '../../../core/agents/login.ts';
import type { AttemptResult } from '../../../core/runs/run-events.ts';
import type { TurnFailure } from '../../../core/turns/trace.ts';
import { readLogin } from '../../agents/services.ts';
import type { Turn } from '../turn.ts';

/** How long another agent's renewal may take to get from the provider to the user's login file. */
const RENEWAL_MS = 5000;
/** An agent that renews its login in every turn and is still refused must not be started for ever. */
const MAX_RESTARTS = 3;

/**
 * A refresh token works once, so of several agents that renew a login together, all but one are refused. If a turn
 * could not sign in and the login has been renewed since it started, this gives a result that starts it again without
 * using a retry.
 */
export async function restartIfRenewed(
  turn: Turn,
  result: AttemptResult,
  failure: TurnFailure,
): Promise<AttemptResult | undefined> {
  const { runtime, visit } = turn;
  const earlier = visit.own.attempts.slice(-MAX_RESTARTS - 1, -1);
  const restarts = earlier.filter((it) => it.result?.status === 'limited' && it.result.failure?.cause === 'login');
  if (restarts.length === MAX_RESTARTS || !(await waitForRenewal(turn))) return undefined;
  const error = `The login of the agent "${visit.step.agent}" was renewed elsewhere, so the turn starts again.`;
  return { ...result, status: 'limited', error, failure: { ...failure, resetsAt: runtime.clock.now() } };
}

async function waitForRenewal({ runtime, visit, loginAtStart, signal }: Turn): Promise<boolean> {
  // A login that has no refresh token is never renewed.
  if (!hasNewToken(loginAtStart, [])) return false;
  for (let waited = 0; waited <= RENEWAL_MS && !signal.aborted; waited += LOGIN_SYNC_MS) {
    if (hasNewToken(readLogin(runtime, visit.step.agent), [loginAtStart])) return true;
    await delay(LOGIN_SYNC_MS);
  }
  return false;
}
