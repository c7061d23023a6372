import type { TestProject } from '../../support/project.ts';
import { until } from '../../support/wait.ts';

export const REVISABLE = [
  { id: 'approve', label: 'Send it', then: 'continue' },
  { id: 'revise', then: { goto: 'draft' }, note: 'required' },
  { id: 'reject', then: 'stop' },
];

/** Runs `main` up to its first gate, and gives the ids of the run and of the decision. */
export async function park(p: TestProject, ...flags: string[]) {
  const { id, decisions } = await p.json('run', 'main', '--no-wait', ...flags);
  return { run: id, decision: decisions.find(({ status }) => status === 'open').id };
}

/** Reads a decision and answers it, as a person does. */
export async function decide(p: TestProject, id: string, option: string, ...flags: string[]) {
  await p.cli('show', id);
  return p.cli('answer', id, option, ...flags, '--json');
}

/** Waits for a command that is printing its progress to reach a gate, and gives the decision's id. */
export function asked({ output }: { output: { stdout: string } }) {
  return until(() => /\bd-\w{12}/.exec(output.stdout)?.[0]);
}
