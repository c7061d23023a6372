import { workflow } from '../../support/project.ts';

/** A step that leaves a line in `$STATE_DIR/marks`. The line may hold `${{ }}`. */
export function mark(line: string, keys: object = {}) {
  return { run: 'echo "$LINE" >> "$STATE_DIR/marks"', env: { LINE: line }, ...keys };
}

/** Runs a workflow once, in a project of its own. */
export async function runOnce(definition: string | object, files = {}, ...args: string[]) {
  const p = workflow(definition, files);
  const { code, json: run } = await p.cli('run', 'main', '--json', ...args);
  if (!run.steps) throw new Error(`It did not run: ${JSON.stringify(run)}`);
  return { p, code, run, step: (id: string) => run.steps.findLast((step) => step.id === id) };
}

export function statuses(run) {
  return Object.fromEntries(run.steps.map(({ path, status }) => [path, status]));
}
