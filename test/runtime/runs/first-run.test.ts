import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';

test('steps run in order, however many there are, and each is on record', async () => {
  const ids = Array.from({ length: 30 }, (_, index) => `s${index}`);
  const p = workflow({ steps: ids.map((id) => ({ id, run: 'echo "$ID" >> "$STATE_DIR/marks"', env: { ID: id } })) });

  const { code, json: run } = await p.cli('run', 'main', '--json');

  expect(code).toBe(0);
  expect(run.steps.map(({ id, status }) => [id, status])).toEqual(ids.map((id) => [id, 'succeeded']));
  expect(p.marks()).toEqual(ids);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});
