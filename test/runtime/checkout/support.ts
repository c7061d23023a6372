import type { TestProject } from '../../support/project.ts';

export const FOLDER = '${{ steps.repo.folder }}';
export const REVIEW = { id: 'review', checkpoint: 'Merge this?', reviews: ['repo'] };
export const PUSH = {
  id: 'push',
  run: 'git push origin "$COMMIT:refs/heads/fix"',
  workdir: FOLDER,
  env: { COMMIT: '${{ steps.review.commit }}' },
};

export function edit(run: string, id = 'edit') {
  return { id, run, workdir: FOLDER };
}

export function withSteps(p: TestProject, steps: object[], rest: object = {}) {
  return p.write({ 'workflows/main/workflow.yaml': { steps, ...rest } });
}

/** Reads the one open question and approves it. Returns what was shown, and the run as it then is. */
export async function approve(p: TestProject) {
  const [{ id, run }] = await p.json('inbox');
  const shown = (await p.cli('show', id)).stdout;
  await p.cli('approve', id);
  return { shown, run: await p.json('show', run) };
}

export function stepOf(run, id: string) {
  return run.steps.findLast((step) => step.id === id);
}
