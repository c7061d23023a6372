import { setTimeout as delay } from 'node:timers/promises';
import { CountersignError } from '../../core/errors.ts';
import { runStream } from '../../core/journal/streams.ts';
import { STDERR, STDOUT } from '../../core/runs/evidence.ts';
import { addressOf, shortPath } from '../../core/runs/paths.ts';
import { RunHistory, type VisitRecord } from '../../core/runs/run-history.ts';
import { suggest } from '../../core/text/words.ts';
import { TRACE } from '../../core/turns/trace.ts';
import { parseTrace } from '../../core/turns/trace-events.ts';
import { chunksOf, isRegularFile, readRange, statOf } from '../../host/files/files.ts';
import { historyOf } from '../../host/store/journal/history.ts';
import { WATCH_MS } from '../../runtime/engine/active-run.ts';
import { readRun } from '../../runtime/engine/ownership.ts';
import type { App } from '../app.ts';
import { runHeadline } from '../views/run-headline.ts';

const TAIL_BYTES = 1024 * 1024;

/** One attempt's logs, with the paths of their files. A file is there only if something was printed. */
export interface AttemptLogs {
  step: string;
  path: string;
  attempt: number;
  status: string;
  files: Record<string, string>;
  /** The logs in which a secret was masked, once the attempt has ended. */
  masked: string[];
}

export interface LogChunk {
  of: AttemptLogs;
  log: string;
  /** Overwritten by the next chunk. */
  data: Buffer;
}

/** The end of each log, as text. An agent's `trace` is a list of events. */
export async function logTails(
  app: App,
  run: string,
  step?: string,
  { bytes = TAIL_BYTES, attempts = Infinity } = {},
): Promise<object[]> {
  const history = await historyOf(app.store, run);
  requireStep(history, step);
  return attemptLogs(app, history, step)
    .slice(-attempts)
    .map((logs) => {
      const sizes = Object.entries(logs.files).map(([log, path]) => ({ log, path, size: sizeOf(path) }));
      const tails = sizes.map(({ log, path, size }) => {
        const text = size ? readRange(path, Math.max(0, size - bytes), bytes).toString() : '';
        return [log, log === 'trace' ? parseTrace(text) : text];
      });
      return { ...logs, ...Object.fromEntries(tails), truncated: sizes.some(({ size }) => size > bytes) };
    });
}

/** Every log in full and in flat memory. With `follow`, it goes on while a process is working on the run. */
export async function* streamLogs(
  app: App,
  run: string,
  step: string | undefined,
  follow?: AbortSignal,
): AsyncGenerator<LogChunk> {
  const history = new RunHistory();
  const offsets = new Map<string, number>();
  for (let seq = 0; ; await delay(WATCH_MS)) {
    const { status, stalled } = await runHeadline(app, await readRun(app.store, run));
    const isLast = !follow || follow.aborted || stalled || (status !== 'running' && status !== 'queued');
    for (const event of await app.store.events(runStream(run), seq)) {
      history.apply(event);
      seq++;
    }
    if (isLast) requireStep(history, step);
    for (const of of attemptLogs(app, history, step)) {
      for (const [log, path] of Object.entries(of.files)) {
        const offset = offsets.get(path) ?? 0;
        if (sizeOf(path) <= offset) continue;
        for await (const data of chunksOf(path, offset)) {
          offsets.set(path, (offsets.get(path) ?? 0) + data.length);
          yield { of, log, data };
        }
      }
    }
    if (isLast) return;
  }
}

/** With no sandbox, a later step can put a link where a log was. */
function sizeOf(log: string): number {
  const stats = statOf(log);
  if (!stats || isRegularFile(log)) return stats?.size ?? 0;
  throw new CountersignError('not_found', `${log} is no longer a regular file.`, {
    code: 'evidence_damaged',
    hint: 'Run "countersign audit" to see what is damaged.',
  });
}

function attemptLogs({ evidence }: App, history: RunHistory, step: string | undefined): AttemptLogs[] {
  return [...history.visits.values()]
    .filter((visit) => step === undefined || isNamed(visit, step))
    .flatMap(({ id, kind, path, attempts }) =>
      attempts.map(({ attempt, dir, result }) => ({
        step: id,
        path,
        attempt,
        status: result?.status ?? 'running',
        files: {
          ...(kind === 'agent' && { trace: evidence.path(dir, TRACE) }),
          stdout: evidence.path(dir, STDOUT),
          stderr: evidence.path(dir, STDERR),
        },
        masked: Object.entries({ trace: TRACE, stdout: STDOUT, stderr: STDERR }).flatMap(([log, name]) =>
          result?.records[name]?.masked ? [log] : [],
        ),
      })),
    );
}

/** By its id or its path, or by those of a group around it. */
function isNamed({ path }: VisitRecord, name: string): boolean {
  const address = addressOf(path);
  const leadsTo = (whole: string): boolean => whole.startsWith(name) && /^($|[/[#])/.test(whole.slice(name.length));
  return `/${address}/`.includes(`/${name}/`) || leadsTo(path) || leadsTo(shortPath(path));
}

function requireStep({ visits, created }: RunHistory, step: string | undefined): void {
  if (step === undefined || [...visits.values()].some((visit) => isNamed(visit, step))) return;
  const hint = suggest(step, [...new Set([...visits.values()].map(({ id }) => id))]);
  throw new CountersignError('not_found', `${created.run} has not reached a step "${step}".`, { hint });
}
