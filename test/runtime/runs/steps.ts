import type { TestProject } from '../../support/project.ts';
import { until } from '../../support/wait.ts';

/** Shell that waits until the test calls `letGo`. */
export const HOLD = 'until [ -e "$STATE_DIR/go" ]; do sleep 0.1; done';

export function letGo(p: TestProject) {
  p.write({ '.countersign/state/main/go': '' });
}

export function untilMarked(p: TestProject, mark: string, times = 1) {
  return until(() => p.marks().filter((line) => line === mark).length >= times, `the mark "${mark}"`);
}

export async function onlyRun(p: TestProject) {
  return (await p.json('runs', 'main'))[0];
}
