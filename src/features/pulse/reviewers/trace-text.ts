import { STDERR, STDOUT } from '../../../core/runs/evidence.ts';
import type { AttemptRecord } from '../../../core/runs/run-history.ts';
import { truncate } from '../../../core/text/words.ts';
import { TRACE } from '../../../core/turns/trace.ts';
import { parseTrace } from '../../../core/turns/trace-events.ts';
import type { Evidence } from '../../../host/evidence/evidence.ts';
import { isRegularFile, readRange } from '../../../host/files/files.ts';
import { readAttemptProfile } from '../inspect/attempt-profile.ts';
import { describeProfile } from '../review/detections.ts';

const EXCERPT_BYTES = 600;
const SHOWN_FILES = 3;
const SHOWN_CALLS = 12;
const SEARCHED_BYTES = 1024 * 1024;

/** One attempt in words, the same for a script and an agent. It reads only masked evidence. */
export function traceText(evidence: Evidence, attempt: AttemptRecord): string {
  const { result, agent, codeHash, dir } = attempt;
  if (!result) return '';
  const texts = textsOf(evidence, attempt, EXCERPT_BYTES + 1);
  const files = Object.keys(result.files).slice(0, SHOWN_FILES);
  const excerpts = [STDOUT, STDERR, ...files.map((name) => `out/${name}`)].flatMap((name) => {
    const text = texts(name);
    const isMasked = (result.records[name] ?? result.files[name.slice('out/'.length)])?.masked;
    const label = `${agent && name === STDOUT ? 'reply' : name}${isMasked ? ' (masked: *** stands for a secret)' : ''}`;
    return text ? [`${label}:\n${truncate(text.trimEnd(), EXCERPT_BYTES)}`] : [];
  });
  return [
    `${agent ? `agent ${agent}` : 'script'}, code ${codeHash.slice(0, 12)}, attempt ${attempt.attempt}`,
    `${result.status}, exit code ${result.exitCode}${result.error ? `: ${truncate(result.error, EXCERPT_BYTES)}` : ''}`,
    `folder: ${evidence.path(dir)}`,
    ...result.checks.map(({ check, passed }) => `check ${passed ? 'passed' : 'failed'}: ${check}`),
    ...Object.entries(result.metrics).map(([name, value]) => `metric ${name} = ${value}`),
    ...result.concerns.map((concern) => `concern: ${concern}`),
    ...(readAttemptProfile(evidence, attempt)?.sources ?? []).map(
      ({ side, name, profile }) => `${side} ${name} (${profile.digest.slice(0, 8)}): ${describeProfile(profile)}`,
    ),
    ...callsIn(textsOf(evidence, attempt, SEARCHED_BYTES)(TRACE) ?? ''),
    ...(excerpts.length > 0 ? excerpts : ['It printed nothing and wrote no text.']),
  ].join('\n');
}

/** Where in an attempt's evidence some words are: a file's name, null for its trace, or undefined if nowhere. */
export function findQuote(evidence: Evidence, attempt: AttemptRecord, quote: string): string | null | undefined {
  const squeezed = (text = ''): string => text.replace(/\s+/g, ' ').trim();
  const { records = {}, files = {} } = attempt.result ?? {};
  const texts = textsOf(evidence, attempt, SEARCHED_BYTES);
  const names = [
    ...Object.keys(records),
    ...Object.keys(files)
      .slice(0, 100)
      .map((name) => `out/${name}`),
  ];
  const file = names.find((name) => squeezed(texts(name)).includes(squeezed(quote)));
  return file ?? (squeezed(traceText(evidence, attempt)).includes(squeezed(quote)) ? null : undefined);
}

/** Reads the start of a record, or of an output named `out/…`. Undefined for what is not text. */
function textsOf(
  evidence: Evidence,
  { dir, result }: AttemptRecord,
  bytes: number,
): (name: string) => string | undefined {
  return (name) => {
    const output = name.startsWith('out/') ? name.slice('out/'.length) : undefined;
    if (output === undefined && !result?.records[name]) return undefined;
    const path =
      output === undefined ? evidence.path(dir, name) : evidence.shownPath(dir, output, result?.files[output]);
    const start = isRegularFile(path) ? readRange(path, 0, bytes) : undefined;
    return start?.includes(0) ? undefined : start?.toString();
  };
}

function callsIn(trace: string): string[] {
  const lines = parseTrace(trace).flatMap((event) => {
    if (event.type === 'tool_call') return [`called ${event.tool} ${truncate(JSON.stringify(event.input ?? {}), 150)}`];
    return event.type === 'tool_result' && event.failed ? [`  which failed: ${truncate(event.output, 150)}`] : [];
  });
  return lines.length > SHOWN_CALLS
    ? [`(${lines.length - SHOWN_CALLS} earlier lines)`, ...lines.slice(-SHOWN_CALLS)]
    : lines;
}
