import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RUN_FIELDS, STEP_FIELDS } from '../../src/core/workflow/rules/references.ts';
import { EXIT } from '../../src/front/cli/command.ts';
import { REPOSITORY, workflow } from '../support/project.ts';

const read = (...path: string[]) => readFileSync(join(REPOSITORY, ...path), 'utf8');
const filesIn = (folder: string, ending: string) =>
  readdirSync(join(REPOSITORY, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(ending))
    .map((name) => read(folder, name));
const captures = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, name]) => name);
const sorted = (names: Iterable<string>) => [...new Set(names)].sort();

/** What stands under a heading, up to the next one. */
function section(page: string, heading: string) {
  return read('docs/reference', page)
    .split(`# ${heading}\n`)[1]
    .split(/^#+ [A-Z`]/m)[0];
}

function firstCells(text: string) {
  return captures(text, /^\| (`.+?) +\| /gm);
}

/** The names in the first column of a table. */
function namesIn(text: string) {
  return sorted(firstCells(text).flatMap((cell) => captures(cell, /`([\w-]+)/g)));
}

test('the manual lists every exit code', () => {
  expect(captures(section('command-line.md', 'Exit codes'), /^\| (\d) /gm).map(Number)).toEqual(Object.values(EXIT));
});

test('the manual names every rule of validate, and its lists name no other', () => {
  const ofFeatures = readdirSync(join(REPOSITORY, 'src/features')).map((name) => `src/features/${name}`);
  const validators = (folder: string) =>
    filesIn(folder, '.ts').filter((text) => /\b(Complaint|YamlFile|Problem)\b/.test(text));
  const source = [
    ...filesIn('src/core', '.ts'),
    ...filesIn('src/host/project', '.ts'),
    ...ofFeatures.flatMap(validators),
  ].join('');
  const manual = read('docs/reference', 'command-line.md') + read('docs/reference', 'upgrades.md');

  const rules = captures(source, /(?:rule: |complain\()'([\w-]+)'/g);
  const listItems = captures(section('command-line.md', 'Problems'), /^[- ] (.*)/gm);
  const listed = captures(listItems.join(), /`([^`]+)`/g);

  expect(rules.length).toBeGreaterThan(40);
  expect(rules.filter((rule) => !manual.includes(`\`${rule}\``))).toEqual([]);
  expect(listed.length).toBeGreaterThan(40);
  expect(listed.filter((rule) => !source.includes(`'${rule}'`))).toEqual([]);
});

test('the page of expressions lists the fields of a step and of a run', () => {
  const [run] = captures(section('expressions.md', 'Names'), /^\| `run` +\|(.*)/gm);

  expect(namesIn(section('expressions.md', "A step's fields"))).toEqual(sorted(STEP_FIELDS));
  expect(sorted(captures(run, /`(\w+)`/g))).toEqual(sorted([...RUN_FIELDS, 'finally']));
});

test('a step gets the variables that the page of workflows lists, and no other of ours', async () => {
  const p = workflow({ steps: [{ run: 'compgen -e > "$STATE_DIR/marks"' }] });
  const inherited = ['PATH', 'HOME', 'LANG', 'PWD', 'OLDPWD', 'SHLVL'];

  await p.cli('run', 'main');

  const ours = p.marks().filter((name) => !inherited.includes(name));
  expect(sorted(ours)).toEqual(namesIn(section('workflows.md', "A step's environment")));
});
