import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, REPOSITORY } from '../support/project.ts';

const names = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, name]) => name).sort();

test('the page of commands lists every command, and no other', async () => {
  const [table] = readFileSync(join(REPOSITORY, 'docs', 'commands.md'), 'utf8').split('\n## ');

  const { stdout: help } = await project().cli('--help');

  expect(names(table, /^\| `(\w+)/gm)).toEqual(names(help, /^ {2}(\w+) \[options\]/gm));
});
