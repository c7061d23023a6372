import type { TestProject } from '../../support/project.ts';

/** A scripted agent. */
export const AGENTS = { agents: { default: { command: 'cat > /dev/null; echo a scripted reply' } } };

export function addTests(p: TestProject, tests: Record<string, string | object>, workflow = 'main') {
  const files = Object.entries(tests).map(([name, test]) => [`workflows/${workflow}/tests/${name}.yaml`, test]);
  return p.write(Object.fromEntries(files));
}

/** Runs the tests, and gives each one's problems as one text, by name. That is empty for a test that passed. */
export async function problemsOf(p: TestProject, ...args: string[]): Promise<Record<string, string>> {
  const results = await p.json('test', ...args);
  return Object.fromEntries(results.map(({ name, problems }) => [name, problems.join('\n')]));
}
