import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { outsideData } from '../../support/needs.ts';
import { project } from '../../support/project.ts';
import { answer, definition, open, ran, scriptedAgent } from './support.ts';

const within = (steps, parent) =>
  steps.flatMap((step) => [
    { ...step, path: `${parent}/${step.id?.replace(/#.*/, '')}` },
    ...within(step.steps ?? [], `${parent}/${step.id}`),
  ]);

test("workflow-server's own workflows validate, with every step and checkpoint in its place", async (context) => {
  const source = outsideData(context, 'workflow-server');
  const p = project();
  const { code, json } = await p.cli('import', 'workflow-server', source, '--json');
  expect(code).toBe(0);
  expect(json.workflows.map(({ name }) => name)).toEqual([
    'ponytail',
    'requirements-refinement',
    'work-package',
    'workflow-design',
  ]);
  expect((await p.json('validate')).filter(({ severity }) => severity === 'error')).toEqual([]);

  for (const { name } of json.workflows) {
    const ours = new Map(within(definition(p, name).steps, '').map((step) => [step.path, step]));
    const folder = join(source, name, 'activities');
    const activities = readdirSync(folder)
      .filter((file) => file.endsWith('.yaml'))
      .map((file) => parse(readFileSync(join(folder, file), 'utf8')));
    for (const { path, kind, options } of within(activities, '')) {
      expect(ours.has(path), path).toBe(true);
      if (kind === 'checkpoint') expect(ours.get(path).checkpoint, path).toBeTruthy();
      if (options) expect(ours.get(path).options.map(({ id }) => id)).toEqual(options.map(({ id }) => id));
    }
  }
});

test('workflow-design in update mode, unattended, waits for a person at each gate that once passed itself', {
  timeout: 240_000,
}, async (context) => {
  const source = outsideData(context, 'workflow-server');
  const p = project(
    scriptedAgent({
      operation_type: 'update',
      headless_mode: true,
      removal_count: 3,
      scope_manifest: [{ path: 'a.yaml' }],
    }),
  ).setClock();
  await p.cli('import', 'workflow-server', source, 'workflow-design');
  let run = await p.json('run', 'workflow-design', '-i', 'request=Update the review workflow');

  const gates = [
    ['spec-confirmed', 'refine', 'confirmed', 'persist-specification'],
    ['impact-and-preservation-confirmed', 'revise-impact', 'confirmed', 'persist-impact-analysis'],
    ['scope-and-structure-confirmed', 'revise', 'confirmed', 'scope-definition'],
    ['batch-review-attested', 'revise-specific', 'attested', 'yaml-authoring'],
  ];
  for (const [gate, revise, pass, work] of gates) {
    run = await p.advanceClock(86_400_000).json('resume', run.id);
    expect(run.status, run.error).toBe('waiting');
    expect(open(run)).toMatchObject({ step: gate, deadline: null });
    run = await answer(p, run, revise);
    expect(open(run).step).toBe(gate);
    expect(ran(run).filter((id) => id === work)).toHaveLength(2);
    run = await answer(p, run, pass);
  }
  expect(open(run).step).toBe('approve-to-commit');
  expect(ran(run)).not.toContain('stage-and-commit');
  run = await answer(p, run, 'approved');

  expect(run.status, run.error).toBe('succeeded');
  expect(run.decisions.map(({ decided_by }) => decided_by.kind)).toEqual(Array(9).fill('person'));
  expect(run.outcomes.find(({ text }) => text.includes('consciously approved')).met).toBe(true);
});
