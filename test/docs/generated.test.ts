import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { generatedPages } from '../../scripts/reference/pages.mjs';
import { REPOSITORY } from '../support/project.ts';

test('the pages of keys, commands and routes are what the source generates', async () => {
  for (const [path, text] of Object.entries(await generatedPages()))
    expect(readFileSync(join(REPOSITORY, path), 'utf8'), `${path} is stale: run "npm run docs"`).toBe(text);
});
