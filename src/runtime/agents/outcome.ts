import { explainFailure } from '../../core/agents/explain-failure.ts';
import type { LaunchedAgent } from '../../core/definition/agent-settings.ts';
import { STDERR } from '../../core/journal/evidence.ts';
import { type FailureCause, TRACE, type TurnFailure, type Usage } from '../../core/journal/trace.ts';
import type { AttemptFolder } from '../../host/evidence/attempt-folder.ts';
import { lastLine } from '../../host/evidence/log-search.ts';
import { readTrace } from '../../host/evidence/trace-file.ts';
import { statOf } from '../../host/files.ts';

/** The shell's code for a command that it cannot find. */
const NOT_FOUND = 127;

export interface TurnOutcome {
  usage: Usage | undefined;
  failure: TurnFailure | undefined;
}

/** What a turn used and why it failed, from its sealed records. `exitCode` is null if it was cut short. */
export async function turnOutcome(
  agent: LaunchedAgent,
  folder: Pick<AttemptFolder, 'path'>,
  exitCode: number | null,
  now: number,
): Promise<TurnOutcome> {
  const outcome: TurnOutcome = { usage: undefined, failure: undefined };
  const failure = (cause: FailureCause, detail: string, retryAfterMs?: number): TurnFailure => ({
    cause,
    message: explainFailure(agent, cause, detail),
    resetsAt: retryAfterMs === undefined ? undefined : now + Math.ceil(retryAfterMs),
  });
  for await (const event of readTrace(folder.path(TRACE))) {
    if (event.type === 'failure') outcome.failure = failure(event.cause, event.message, event.retryAfterMs);
    if (event.type !== 'usage') continue;
    outcome.usage = { inputTokens: event.inputTokens, outputTokens: event.outputTokens, costUsd: event.costUsd };
  }
  const stderrBytes = statOf(folder.path(STDERR))?.size;
  if (exitCode === NOT_FOUND && stderrBytes)
    outcome.failure ??= failure('missing_agent', lastLine(folder.path(STDERR), stderrBytes));
  return outcome;
}
