import { isNoCreditMessage } from '../../core/agents/account.ts';
import { parseWaitMs } from '../../core/agents/reset-time.ts';
import { STDERR, STDOUT } from '../../core/runs/evidence.ts';
import type { AttemptResult } from '../../core/runs/run-events.ts';
import type { FailureCause } from '../../core/turns/trace.ts';
import type { TraceEvent } from '../../core/turns/trace-events.ts';
import type { AttemptFolder } from '../../host/evidence/attempt-folder.ts';
import { lastLine } from '../../host/evidence/log-search.ts';

export type ReportedFailure = Omit<Extract<TraceEvent, { type: 'failure' }>, 'type'>;

/** The shell's code for a command that it cannot find. */
const NOT_FOUND = 127;

/** `EX_TEMPFAIL` and `EX_NOPERM`, of sysexits.h. */
const BY_EXIT_CODE: Record<number, FailureCause> = { 75: 'usage_limit', 77: 'login' };

/** Stricter than the bundled programs' phrases, since a program's last line may be about anything. */
const BY_WORDS: [RegExp, FailureCause][] = [
  [
    /\b(usage|rate)[ _-]?limit(ed\b|_error| (has been |was )?(reached|exceeded|hit))|\b(hit|reached) (your|the|a) ([\w-]+ )?limit|\btoo many requests|(?<!disk )\bquota (has been |was )?(exceeded|exhausted)|\bresource_exhausted/i,
    'usage_limit',
  ],
  [
    /\bnot (logged|signed) in|\b(login|session|oauth token) (has )?expired|\bplease (run \/login|log ?in|sign ?in)|\bauthentication required/i,
    'login',
  ],
  [/\b(invalid|incorrect) (x-)?api[ _-]?key|\bapi[ _-]?key (is )?(not valid|invalid|expired)/i, 'bad_key'],
];

/** Why a `command` agent failed, if its exit code or its last line says so as such programs usually do. */
export function commandFailure(
  folder: AttemptFolder,
  { exitCode, records }: AttemptResult,
  now: number,
): ReportedFailure | undefined {
  if (!exitCode) return undefined;
  const lines = [STDERR, STDOUT].flatMap((log) => (records[log] ? lastLine(folder.path(log), records[log].bytes) : []));
  if (exitCode === NOT_FOUND && records[STDERR]) return { cause: 'missing_agent', message: lines[0] ?? '' };
  const message = lines.find(causeIn) ?? lines[0] ?? '';
  // A program may exit with 75 on any 429, even one that no wait will clear.
  const cause = isNoCreditMessage(message) ? 'no_credit' : (BY_EXIT_CODE[exitCode] ?? causeIn(message));
  return cause && { cause, message, retryAfterMs: cause === 'usage_limit' ? parseWaitMs(message, now) : undefined };
}

function causeIn(line: string): FailureCause | undefined {
  return isNoCreditMessage(line) ? 'no_credit' : BY_WORDS.find(([words]) => words.test(line))?.[1];
}
