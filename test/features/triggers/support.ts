import type { Started } from '../../support/commands.ts';
import type { TestProject } from '../../support/project.ts';
import { until } from '../../support/wait.ts';

/** Starts `countersign worker`, and waits until it is at work. */
export function startWorker(p: TestProject, ...flags: string[]) {
  return atWork(p.startInProcess('worker', '--json', ...flags));
}

/** The same in a new process, which a test can signal, kill or suspend. */
export function startWorkerProcess(p: TestProject, ...flags: string[]) {
  return atWork(p.startNewProcess('worker', '--json', ...flags));
}

async function atWork<T extends Started>(started: T) {
  let hasEnded = false;
  started.done.finally(() => (hasEnded = true));
  const log = (event?: string) =>
    started.output.stderr
      .split('\n')
      .slice(0, -1)
      .filter((line) => line.startsWith('{'))
      .map((line) => JSON.parse(line))
      .filter((entry) => !event || entry.event === event);
  const logged = (event: string, times = 1) =>
    until(() => {
      if (hasEnded && log(event).length < times) throw new Error(started.output.stderr);
      return log(event)[times - 1];
    }, `${event} ${times} times`);
  await logged('workflows.loaded');
  return { ...started, log, logged };
}

/** A step that marks its start, waits until the test calls `release`, and marks its end. */
export const HELD = {
  id: 'held',
  run: 'echo start >> "$STATE_DIR/marks"; until [ -e "$STATE_DIR/go" ]; do sleep 0.05; done; echo end >> "$STATE_DIR/marks"',
};

export function release(p: TestProject, workflow = 'main') {
  p.write({ [`.countersign/state/${workflow}/go`]: '' });
}

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

export const MARK = { run: 'echo ran >> "$STATE_DIR/marks"' };

/** What became of the slots of the project's first schedule, oldest first, as `outcome count`. */
export async function outcomes(p: TestProject) {
  const [{ slots }] = await p.json('schedules', '-n', '1000');
  return slots.toReversed().map(({ outcome, count }) => `${outcome} ${count}`);
}
