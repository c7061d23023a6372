import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { REPOSITORY } from '../support/project.ts';

const UNITS = { '': 1, KB: 1024, MB: 1024 ** 2, GB: 1024 ** 3 };

test('the page of limits states every limit that the code has, and no other', () => {
  const page = readFileSync(join(REPOSITORY, 'docs', 'limits.md'), 'utf8');

  const rows = [...page.matchAll(/^\| `(\w+)` \| ([\d,]+) ?(\w*) \|/gm)];
  const stated = rows.map(([, name, amount, unit]) => [name, Number(amount.replaceAll(',', '')) * UNITS[unit]]);

  expect(Object.fromEntries(stated)).toEqual(LIMITS);
});
