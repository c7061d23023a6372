import fc from 'fast-check';
import { expect, test } from 'vitest';
import { excerptAround, foldForSearch, searchTerms } from '../../src/core/runs/search.ts';
import { workflow } from '../support/project.ts';

const SECRET = 'hunter2-sesame-4711';

test('runs are found by input, item, error, id and date, and never by a secret', async () => {
  const work = { id: 'work', secrets: ['KEY'], when: 'has(item.bad)', run: 'echo "Timed out with $KEY" >&2; exit 1' };
  const p = workflow(
    {
      inputs: { topic: { default: 'none' }, orders: { type: 'array', default: [] } },
      steps: [{ id: 'each', for_each: 'inputs.orders', steps: [work] }],
    },
    { '.env': `KEY=${SECRET}\n` },
  );
  const start = async (time: string, ...inputs: string[]) =>
    (await p.setClock(time).json('run', 'main', ...inputs.flatMap((input) => ['-i', input]))).id;
  const cafe = await start('2030-01-07T09:00:00Z', 'topic=CAFÉ 100% "rye"');
  const failed = await start('2030-01-09T09:00:00Z', 'orders=[{"sku": "A_1"}, {"sku": "C:\\\\b", "bad": true}]');
  const hidden = await start('2030-01-11T09:00:00Z', `topic=key ${SECRET}`);
  const found = async (...options: string[]) => (await p.json('runs', ...options)).map(({ id }) => id);

  const searches = {
    'cafe\u0301': [cafe],
    '% topic=café': [cafe],
    _: [failed],
    'c:\\b': [failed],
    '"timed OUT" main': [failed],
    '"out timed"': [],
    'café a_1': [],
    [failed.slice(0, 11)]: [failed],
    [SECRET]: [],
    sesame: [],
    '***': [hidden, failed],
  };
  for (const [text, ids] of Object.entries(searches)) expect(await found('--search', text), text).toEqual(ids);
  expect(await found('--from', '2030-01-08', '--to', '2030-01-09T09:00Z')).toEqual([failed]);
  expect(await found('--from', '1d')).toEqual([hidden]);
  for (const bad of [
    ['--to', '2030-02-30'],
    ['--search', 'x'.repeat(201)],
  ])
    expect((await p.json('runs', ...bad)).error.code).toBe('usage');

  await p.cli('rename', 'main', 'orders');
  expect(await found('orders', '--search', 'a_1')).toEqual([failed]);
  await p.cli('prune', '--older-than', '3d');
  expect(await found('--search', 'café')).toEqual([]);
  expect(await p.json('audit')).toMatchObject({ damage: [] });
});

test('any words that are copied from a line find it, and its excerpt shows the first of them', () => {
  const words = fc.array(fc.string({ unit: 'grapheme', minLength: 1, maxLength: 8 }), { minLength: 1, maxLength: 40 });
  fc.assert(
    fc.property(words, fc.nat(), (all, place) => {
      const line = all.join(' \t');
      const terms = searchTerms(all.slice(place % all.length).join(' '));
      for (const term of terms) expect(foldForSearch(line)).toContain(term);
      if (terms[0] && terms[0].length < 50) expect(foldForSearch(excerptAround(line, terms[0]))).toContain(terms[0]);
    }),
    { seed: 1, numRuns: 200 },
  );
});
