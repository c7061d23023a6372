import { expect, test } from 'vitest';
import { mark, runOnce } from './support.ts';

const write = (name: string, text: string) => `echo '${text}' > "$STEP_OUTPUT_DIR/${name}"`;

test('each kind of expectation fails its attempt, and says what is wrong', async () => {
  const cases = {
    missing: [{ run: write('b.txt', 'x'), expect: { files: { 'a.txt': {} } } }, /a.txt is not in .*b.txt/],
    misfit: [
      { run: write('a.json', '[]'), expect: { files: { 'a.json': { schema: { type: 'array', minItems: 1 } } } } },
      /fewer than 1/,
    ],
    broken: [{ run: write('a.json', '{'), expect: { files: { 'a.json': { schema: {} } } } }, /not valid JSON/],
    text: [{ run: 'echo hello', expect: { json: { type: 'object' } } }, /not JSON/],
    silent: [{ run: 'true', expect: { json: {} } }, /not JSON/],
    shape: [{ run: 'echo {}', expect: { json: { required: ['id'] } } }, /required property 'id'/],
    check: [{ run: 'echo 1', expect: { checks: ['self.json > 1'] } }, /self.json > 1 is false/],
    unknown: [{ run: 'echo {}', expect: { checks: ['self.json.n > 1'] } }, /Cannot evaluate/],
    number: [{ run: 'echo 1', expect: { checks: ['self.json'] } }, /true or false/],
    metric: [{ run: 'echo a', metrics: { n: { value: 'self.text' } } }, /must be a number/],
    pipe: [{ run: 'false | cat' }, /code 1/],
    early: [{ run: 'false; true' }, /code 1/],
  };
  const { run, step } = await runOnce({
    steps: Object.entries(cases).map(([id, [keys]]) => ({ id, ...keys, on_error: 'continue' })),
  });

  expect(run.status).toBe('succeeded');
  for (const [id, [, error]] of Object.entries(cases))
    expect(step(id), id).toMatchObject({ status: 'failed', error: expect.stringMatching(error) });
});

test('metrics are recorded, and later metrics, checks and steps can read them', async () => {
  const { run, step } = await runOnce({
    steps: [
      {
        id: 'fetch',
        run: write('items.json', '[1, 2, 3]'),
        metrics: {
          items: { value: "size(self.files['items.json'])", goal: 'up' },
          half: { value: 'self.metrics.items / 2.0', target: 5 },
        },
        expect: { files: ['items.json'], checks: ['self.metrics.half == 1.5'] },
      },
    ],
    outputs: { items: 'steps.fetch.metrics.items' },
  });

  expect(step('fetch')).toMatchObject({ error: null, metrics: { items: 3, half: 1.5 } });
  expect(run.outputs).toEqual({ items: 3 });
});

test('retry counts attempts in all, under one key, and a failed expectation is retried too', async () => {
  const count = 'echo "$COUNTERSIGN_STEP_KEY" >> "$STATE_DIR/$FILE"; wc -l < "$STATE_DIR/$FILE"';
  const { p, run, step } = await runOnce({
    steps: [
      { id: 'flaky', run: count, env: { FILE: 'flaky' }, retry: 5, expect: { checks: ['self.json == 3'] } },
      {
        id: 'broken',
        run: `${count}; exit 7`,
        env: { FILE: 'broken' },
        retry: { attempts: 2, delay: '200ms' },
        on_error: 'continue',
      },
      mark('${{ steps.flaky.json }} ${{ steps.broken.status }} ${{ steps.broken.exit_code }}'),
    ],
  });

  const [first, second] = step('broken').history;
  expect([run.status, step('flaky').attempts, step('broken').attempts]).toEqual(['succeeded', 3, 2]);
  expect(Date.parse(second.started_at) - Date.parse(first.finished_at)).toBeGreaterThanOrEqual(200);
  expect(new Set([...p.marks('flaky'), ...p.marks('broken')]).size).toBe(2);
  expect(p.marks()).toEqual(['3 failed 7']);
});
