import { explainFailure } from '../../core/agents/explain-failure.ts';
import type { LaunchedAgent } from '../../core/definition/agent-settings.ts';
import { parseDuration } from '../../core/duration.ts';
import { STDERR, STDOUT } from '../../core/journal/evidence.ts';
import type { AttemptResult } from '../../core/journal/run-events.ts';
import type { FailureCause, TurnFailure } from '../../core/journal/trace.ts';
import type { AttemptFolder } from '../../host/evidence/attempt-folder.ts';
import { lastLine } from '../../host/evidence/log-search.ts';

/** `EX_TEMPFAIL` and `EX_NOPERM`, of sysexits.h. */
const BY_EXIT_CODE: Record<number, FailureCause> = { 75: 'usage_limit', 77: 'login' };

const BY_WORDS: [RegExp, FailureCause][] = [
  [
    /\b(usage|rate)[ _-]?limit(ed\b|_error| (has been |was )?(reached|exceeded|hit))|\b(hit|reached) (your|the|a) ([\w-]+ )?limit|\btoo many requests/i,
    'usage_limit',
  ],
  [
    /\bnot (logged|signed) in|\b(login|session|oauth token) (has )?expired|\bplease (run \/login|log ?in|sign ?in)|\bauthentication required/i,
    'login',
  ],
];

const WAIT = /\b(?:retry[ -]after:?|(?:again|retry|resets?) in) *(\d+(?:\.\d+)?) ?(ms|[smhd])?/i;
const ISO_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)/;
const UNIX_TIME = /(?:\||\bat )(\d{10})\b/;

/** Why a `command` agent failed, if its exit code or its last line says so as such programs usually do. */
export function plainFailure(
  agent: LaunchedAgent,
  folder: AttemptFolder,
  { exitCode, records }: AttemptResult,
  now: number,
): TurnFailure | undefined {
  if (agent.kind !== 'command' || !exitCode) return undefined;
  const lines = [STDERR, STDOUT].flatMap((log) => (records[log] ? lastLine(folder.path(log), records[log].bytes) : []));
  const said = lines.find(causeIn) ?? lines[0] ?? '';
  const cause = BY_EXIT_CODE[exitCode] ?? causeIn(said);
  if (!cause) return undefined;
  const resetsAt = cause === 'usage_limit' ? resetTime(said, now) : undefined;
  return { cause, message: explainFailure(agent, cause, said), resetsAt };
}

function causeIn(line: string): FailureCause | undefined {
  return BY_WORDS.find(([words]) => words.test(line))?.[1];
}

function resetTime(said: string, now: number): number | undefined {
  const [, amount, unit = 's'] = WAIT.exec(said) ?? [];
  const wait = amount && parseDuration(amount + unit.toLowerCase());
  if (typeof wait === 'number') return now + wait;
  return Date.parse(ISO_TIME.exec(said)?.[0] ?? '') || Number(UNIX_TIME.exec(said)?.[1]) * 1000 || undefined;
}
