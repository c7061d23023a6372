import { Option, type Command as Parser } from 'commander';
import type { WorkerOptions } from '../../../app/worker/worker.ts';
import type { Log } from '../../../core/log.ts';
import { isoTime } from '../../../core/time/clock.ts';
import type { Style } from '../render/style.ts';
import { lines, oneLine, safe } from '../render/text.ts';
import type { Session } from '../session.ts';
import { wholeNumber } from './option-types.ts';

export interface WorkerFlags {
  maxRuns?: number;
  logFormat?: 'text' | 'json';
}

export function addWorkerFlags(parser: Parser): Parser {
  return parser
    .option('--max-runs <count>', 'how many runs to execute at once (default: scheduler.max_runs, or 10)', wholeNumber)
    .addOption(
      new Option(
        '--log-format <format>',
        'the format of the log on stderr (default: text, or json with --json)',
      ).choices(['text', 'json']),
    );
}

/**
 * The worker's options for `serve` and `worker`. The first Ctrl-C or SIGTERM drains the worker, and a second interrupts
 * its runs.
 */
export async function workerOptions(session: Session, { maxRuns, logFormat }: WorkerFlags): Promise<WorkerOptions> {
  const { signal } = session;
  const hurry = new AbortController();
  signal.addEventListener('abort', () => {
    for (const name of ['SIGINT', 'SIGTERM'] as const) session.surroundings.on(name, () => hurry.abort());
  });
  const app = await session.app({ create: true });
  const asJson = logFormat ? logFormat === 'json' : session.json;
  const log: Log = (...entry) => {
    const time = isoTime(app.clock.now());
    session.warn(asJson ? jsonLine(time, ...entry) : textLine(session.errorStyle, time, ...entry));
  };
  app.warn = (text) => log('warn', 'warning', text);
  return { signal, hurry: hurry.signal, log, maxRuns };
}

function jsonLine(time: string, ...[level, event, message, fields]: Parameters<Log>): string {
  return JSON.stringify({ time, level, event, message, ...fields });
}

function textLine(style: Style, time: string, ...[level, , message, { hint, stack } = {}]: Parameters<Log>): string {
  const paint = { info: style.dim, warn: style.yellow, error: style.red }[level];
  const text = oneLine([message, hint].filter(Boolean).join(' '));
  return lines(`${style.dim(time)} ${paint(level.padEnd(5))} ${text}`, typeof stack === 'string' && safe(stack));
}
