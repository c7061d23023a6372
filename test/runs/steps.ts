import { readdirSync, readFileSync } from 'node:fs';
import type { TestProject } from '../support/project.ts';
import { until } from '../support/wait.ts';

/** A step that leaves its id in the marks each time that it runs, and then does `rest`. */
export function marking(id: string, rest = '', keys = {}) {
  return { id, run: `echo ${id} >> "$STATE_DIR/marks"\n${rest}`, ...keys };
}

/** Shell that waits until the test calls `letGo`. */
export const HOLD = 'until [ -e "$STATE_DIR/go" ]; do sleep 0.1; done';

export function letGo(p: TestProject) {
  p.write({ '.countersign/state/main/go': '' });
}

export function untilMarked(p: TestProject, mark: string, times = 1) {
  return until(() => p.marks().filter((line) => line === mark).length >= times, `the mark "${mark}"`);
}

/** The living processes that were given this name. A step in the sandbox cannot tell us their ids. */
export function processesNamed(name: string) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').startsWith(`${name}\0`);
    } catch {
      return false;
    }
  });
}

export async function onlyRun(p: TestProject) {
  return (await p.json('runs', 'main'))[0];
}
