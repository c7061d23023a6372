import { explainFailure } from '../../core/agents/explain-failure.ts';
import type { AttemptResult } from '../../core/runs/run-events.ts';
import type { LaunchedAgent } from '../../core/settings/agent-settings.ts';
import { TRACE, type TurnFailure, type Usage } from '../../core/turns/trace.ts';
import type { AttemptFolder } from '../../host/evidence/attempt-folder.ts';
import { readTrace } from '../../host/evidence/trace-file.ts';
import { commandFailure, type ReportedFailure } from './command-failure.ts';

/** What a turn used and why it failed, from its sealed records. */
export async function turnOutcome(
  agent: LaunchedAgent,
  folder: AttemptFolder,
  ran: AttemptResult,
  now: number,
): Promise<{ usage: Usage | undefined; failure: TurnFailure | undefined }> {
  const { usage, failure } = await lastInTrace(folder);
  const reported = failure ?? (agent.kind === 'command' ? commandFailure(folder, ran, now) : undefined);
  if (!reported) return { usage, failure: undefined };
  const { cause, message, retryAfterMs } = reported;
  const resetsAt = retryAfterMs === undefined ? undefined : now + Math.ceil(retryAfterMs);
  return { usage, failure: { cause, message: explainFailure(agent, cause, message), resetsAt } };
}

/** What a turn had used when its runner died. It counts against budgets all the same. */
export async function tracedUsage(folder: AttemptFolder): Promise<Usage | undefined> {
  return (await lastInTrace(folder)).usage;
}

async function lastInTrace(folder: AttemptFolder): Promise<{ usage?: Usage; failure?: ReportedFailure }> {
  const last: { usage?: Usage; failure?: ReportedFailure } = {};
  for await (const event of readTrace(folder.path(TRACE))) {
    if (event.type === 'failure') last.failure = event;
    if (event.type === 'usage')
      last.usage = { inputTokens: event.inputTokens, outputTokens: event.outputTokens, costUsd: event.costUsd };
  }
  return last;
}
