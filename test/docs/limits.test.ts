import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { REPOSITORY } from '../support/project.ts';

const UNITS = { '': 1, KB: 1024, MB: 1024 ** 2, GB: 1024 ** 3 };

/** The entries of whatever each feature's `model/limits.ts` exports. */
async function featureLimits(): Promise<[string, unknown][]> {
  const features = join(REPOSITORY, 'src', 'features');
  const files = readdirSync(features).map((name) => join(features, name, 'model', 'limits.ts'));
  const modules = await Promise.all(files.filter((file) => existsSync(file)).map((file) => import(file)));
  return modules.flatMap(Object.values).flatMap(Object.entries);
}

test('the page of limits states every limit that the code has, and no other', async () => {
  const page = readFileSync(join(REPOSITORY, 'docs', 'reference', 'limits.md'), 'utf8');

  const rows = [...page.matchAll(/^- `(\w+)`: ([\d,]+) ([KMG]B|)/gm)];
  const stated = rows.map(([, name, amount, unit]) => [name, Number(amount.replaceAll(',', '')) * UNITS[unit]]);

  expect(stated.sort()).toEqual([...Object.entries(LIMITS), ...(await featureLimits())].sort());
});
