import type { RunView } from '../../../app/views/run-view.ts';
import type { LockView } from '../../../app/views/waiting-views.ts';
import { shortPath } from '../../../core/runs/paths.ts';
import { count, truncate } from '../../../core/text/words.ts';
import { relativeTime } from '../../../core/time/duration.ts';
import { describeHolder, describeLockWait, describeWait } from '../../../core/waiting/describe.ts';
import type { Session } from '../session.ts';
import type { Style } from './style.ts';
import { lines, oneLine } from './text.ts';

const MAX_ROWS = 10;

/** Labelled rows that say what a run waits for, and which locks it holds. */
export function waitingRows({ waits, locks }: RunView, session: Session): string[][] {
  const rows = [
    ...locks.map((lock) => [
      `"${shortPath(lock.path)}"`,
      oneLine(lock.status === 'held' ? `holds the lock "${lock.name}"` : `waits ${describeLockWait(lock)}`),
    ]),
    ...waits.flatMap((wait) => [
      [`"${shortPath(wait.path)}"`, oneLine(`waits ${describeWait(wait)}`)],
      ...(wait.signal ? [['Send it', session.command('signal', wait.run, wait.signal)]] : []),
    ]),
  ];
  return rows.length > MAX_ROWS ? [...rows.slice(0, MAX_ROWS), ['And more', 'add --json to see them all']] : rows;
}

export function renderSignals({ signals }: RunView, now: number): string {
  return lines(
    ...signals.map(({ name, status, sent_by, sent_at, data }) =>
      oneLine(
        `${name}  ${status}, sent by ${sent_by.name} ${relativeTime(sent_at, now)}  ${data === null ? '' : truncate(JSON.stringify(data), 80)}`,
      ),
    ),
  );
}

export function renderLock({ name, holder, waiting }: LockView, style: Style, now: number): string {
  const held = holder ? `held by ${describeHolder(holder)}, taken ${relativeTime(holder.since, now)}` : 'free';
  const queue = waiting.length > 0 ? `, with ${count(waiting.length, 'step')} waiting` : '';
  return `Lock ${style.bold(oneLine(name))}: ${oneLine(held)}${queue}`;
}
