import { type ChildProcess, spawn } from 'node:child_process';
import type { ProcessGroup } from '../../core/runs/run-events.ts';
import { hasProcesses } from './end-processes.ts';

/** Each line replaces the list of groups. The input ends when this process dies, however it dies. */
const SCRIPT = 'while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups';

/**
 * Kills a run's process groups if this process dies. The run's next owner does that too, but it may be on another
 * machine, where it cannot reach them. They would then go on working after their lock had been given to another run.
 */
export class Watchdog {
  #groups: ProcessGroup[] = [];
  #shell: ChildProcess | undefined;

  /** Call this before the group is released, so that nothing runs unwatched. */
  watch(group: ProcessGroup): void {
    this.#groups.push(group);
    this.#shell ??= start();
    this.forgetEnded();
  }

  /** The id of a group that has ended may be given to another, which must not be killed. */
  forgetEnded(): void {
    this.#groups = this.#groups.filter(hasProcesses);
    this.#shell?.stdin?.write(`${this.#groups.map(({ pid }) => -pid).join(' ')}\n`);
  }

  close(): void {
    this.#shell?.stdin?.end('\n');
    this.#shell = undefined;
    this.#groups = [];
  }
}

function start(): ChildProcess {
  // In a group of its own, it outlives a signal that is sent to this process's whole group.
  const shell = spawn('/bin/sh', ['-c', SCRIPT], {
    cwd: '/',
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  shell.on('error', () => {}).stdin?.on('error', () => {});
  return shell;
}
