import { describeActor } from '../../../core/access/actor.ts';
import type { Recorded } from '../../../core/journal/events.ts';
import type { RunState, Visit } from '../../../core/next/state.ts';
import { shortPath } from '../../../core/runs/paths.ts';
import { isSideRun } from '../../../core/runs/purpose.ts';
import type { AttemptRecord } from '../../../core/runs/run-history.ts';
import { list, truncate } from '../../../core/text/words.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { formatDuration } from '../../../core/time/duration.ts';
import { describeWait } from '../../../core/waiting/describe.ts';
import { isTask } from '../../../core/workflow/step-kinds.ts';
import { oneLine } from '../render/text.ts';
import type { Session } from '../session.ts';

const QUEUED_FOR_BUDGET =
  'queued behind turns that may spend the budget. Give each step a "usd" budget to run them together';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 80;
const MAX_LIVE_LINES = 8;

/** Shows a run as it goes: a line for each step that ends and, on a terminal, live lines for those that are running. */
export class Progress {
  readonly #session: Session;
  readonly #isLive: boolean;
  /** When each running attempt began, by its label. */
  readonly #running = new Map<string, number>();
  #liveLines = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(session: Session) {
    const { stdout, env } = session.surroundings;
    this.#session = session;
    this.#isLive = stdout.isTTY === true && env.TERM !== 'dumb';
  }

  readonly onEvent = (run: RunState, event: Recorded): void => {
    const decision =
      'decision' in event
        ? run.decisions.get(event.decision)
        : event.type === 'decision.opened'
          ? event.question
          : undefined;
    const visit = run.visits.get(('path' in event ? event.path : decision?.path) ?? '');
    if (!visit) return;
    const label = this.#prefixFor(run) + [...run.created.ancestors, visit].map(({ path }) => shortPath(path)).join('/');
    if (event.type === 'attempt.started') {
      // `performance.now()` would load more of Node at every start.
      this.#running.set(label, process.uptime() * 1000);
      if (this.#isLive) this.#timer ??= setInterval(() => this.#draw(''), FRAME_MS).unref();
    }
    if (event.type === 'attempt.finished') this.#running.delete(label);
    const [status, detail] = this.#describe(event, visit) ?? [];
    if (status)
      this.#draw(
        `${this.#session.style.mark(status)} ${label}${detail ? `  ${this.#session.style.dim(oneLine(detail))}` : ''}\n`,
      );
  };

  /** Erases the live lines. Call it before printing anything else. */
  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#running.clear();
    this.#draw('');
  }

  /** A side run's steps are not the workflow's own, so their lines say what the run is for. */
  #prefixFor({ created }: RunState): string {
    if (!isSideRun(created)) return '';
    const details = this.#session.features.flatMap(
      (feature) => feature.describeSideRun?.[created.purpose]?.(created) ?? [],
    );
    return `${[created.purpose, ...details].join(' ')}: `;
  }

  #describe(event: Recorded, visit: Visit): [status: string, detail?: string] | undefined {
    switch (event.type) {
      case 'attempt.started':
        return this.#isLive ? undefined : ['running', event.attempt > 1 ? `attempt ${event.attempt}` : ''];
      case 'turn.queued':
        return ['waiting', event.forBudget ? QUEUED_FOR_BUDGET : `queued for the agent "${event.agent}"`];
      case 'turn.deferred':
        return ['waiting', `the agent "${event.agent}" is at a usage limit until ${isoTime(event.until)}`];
      case 'attempt.finished': {
        if (event.status === 'yielded') return undefined;
        if (event.status === 'limited') return ['waiting', event.error ?? ''];
        const isLast = visit.status !== 'running' && isTask(visit) && visit.own.attempts.length === event.attempt;
        return event.status === 'succeeded' || isLast
          ? undefined
          : ['warning', `attempt ${event.attempt} ${event.status}: ${event.error}`];
      }
      case 'wait.started':
        return ['waiting', describeWait({ signal: event.signal?.name ?? null, until: isoTime(event.until) })];
      case 'step.skipped':
        return ['skipped', 'skipped'];
      case 'step.recheck_started':
        return ['warning', `runs again, since ${event.reason}`];
      case 'step.retried':
        return ['warning', `is tried again: ${event.error}`];
      case 'step.unreadable':
        return ['failed', event.error];
      case 'step.finished':
        return visit.kind === 'group'
          ? event.error
            ? ['failed', event.error]
            : undefined
          : [event.status, event.error ?? describeEnd(visit)];
      case 'decision.opened':
        return this.#session.isInteractive
          ? undefined
          : ['waiting', `${event.question.id}: ${truncate(event.question.message, 200)}`];
      default:
        return undefined;
    }
  }

  #draw(finished: string): void {
    const { style } = this.#session;
    const { stdout } = this.#session.surroundings;
    const now = process.uptime() * 1000;
    const width = (stdout.columns || 80) - 12;
    const spinner = style.cyan(SPINNER[Math.floor(now / FRAME_MS) % SPINNER.length] ?? '');
    const live = this.#isLive ? [...this.#running].slice(0, MAX_LIVE_LINES) : [];
    const lines = live.map(
      ([label, since]) =>
        `${spinner} ${truncate(label, width)}  ${style.dim(formatDuration(Math.ceil((now - since) / 100) * 100))}\n`,
    );
    const text = (this.#liveLines > 0 ? `\r\x1b[${this.#liveLines}A\x1b[J` : '') + finished + lines.join('');
    this.#liveLines = lines.length;
    if (!text) return;
    // Buffer until the next tick, so that one step's end and the next one's start are written together.
    stdout.cork();
    stdout.write(text);
    process.nextTick(() => stdout.uncork());
  }
}

function describeEnd(visit: Visit): string {
  switch (visit.kind) {
    case 'checkpoint': {
      const answer = visit.own.answer?.answer;
      return answer ? `"${answer.option}" by ${describeActor(answer.by)}` : visit.status;
    }
    case 'wait':
      return visit.own.signal
        ? `signalled by ${describeActor(visit.own.signal.sender)}`
        : visit.status === 'succeeded'
          ? ''
          : visit.status;
    case 'goto':
      return `goto ${visit.step.target}`;
    case 'checkout':
    case 'run':
    case 'agent':
      return visit.status === 'succeeded' ? describeAttempt(visit.own.attempts.at(-1)) : visit.status;
    case 'group':
    case 'workflow':
    case 'set':
    case 'stop':
      return visit.status === 'succeeded' ? '' : visit.status;
  }
}

function describeAttempt(attempt: AttemptRecord | undefined): string {
  if (!attempt?.result) return '';
  const { files, metrics, concerns } = attempt.result;
  const details = [
    formatDuration((attempt.finishedAt ?? 0) - attempt.startedAt),
    list(Object.keys(files)),
    ...Object.entries(metrics).map(([name, value]) => `${name}=${value}`),
    ...concerns.map((concern) => `concern: ${concern}`),
  ];
  return details.filter(Boolean).join(' · ');
}
