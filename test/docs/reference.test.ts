import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { allEditorSchemas } from '../../src/app/init/init.ts';
import { RUN_FIELDS, STEP_FIELDS } from '../../src/core/workflow/rules/references.ts';
import { EXIT } from '../../src/front/cli/command.ts';
import { loadCommands } from '../../src/front/cli/commands.ts';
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

test('the page of commands lists every command with its flags, and no other', async () => {
  const stated = firstCells(section('commands.md', 'Commands')).map((cell) => [
    /\w+/.exec(cell)[0],
    sorted(captures(cell, /[ [|](--?[a-z][\w-]*)/g)),
  ]);

  const actual = (await loadCommands()).map(({ usage, options }) => {
    const parser = new Command();
    options?.(parser);
    return [usage.split(' ')[0], sorted(parser.options.map(({ long }) => long))];
  });

  expect(Object.fromEntries(stated)).toEqual(Object.fromEntries(actual));
  expect(captures(section('commands.md', 'Exit codes'), /^\| (\d) /gm).map(Number)).toEqual(Object.values(EXIT));
});

test('the manual names every rule of validate, and its table names no other', () => {
  const ofFeatures = readdirSync(join(REPOSITORY, 'src/features')).map((name) => `src/features/${name}`);
  const validators = (folder: string) =>
    filesIn(folder, '.ts').filter((text) => /\b(Complaint|YamlFile|Problem)\b/.test(text));
  const source = [
    ...filesIn('src/core', '.ts'),
    ...filesIn('src/host/project', '.ts'),
    ...ofFeatures.flatMap(validators),
  ].join('');
  const manual = read('docs/reference', 'commands.md') + read('docs/reference', 'upgrades.md');

  const rules = captures(source, /(?:rule: |complain\()'([\w-]+)'/g);

  expect(rules.length).toBeGreaterThan(40);
  expect(rules.filter((rule) => !manual.includes(`\`${rule}\``))).toEqual([]);
  expect(namesIn(section('commands.md', 'Problems')).filter((rule) => !source.includes(`'${rule}'`))).toEqual([]);
});

test('the tables of keys are those of the schemas, and the manual names every key at any depth', async () => {
  const schemas = await allEditorSchemas();
  const topKeys = (name: string) => sorted(Object.keys(schemas[name].properties));
  const keys = new Set<string>();
  JSON.stringify(schemas, (key, value) => {
    if (key === 'properties') for (const name of Object.keys(value)) keys.add(name);
    return value;
  });
  const code = filesIn('docs', '.md').flatMap((page) => page.match(/```.*?```|`[^`\n]+`/gs) ?? []);

  expect(namesIn(section('workflows.md', 'Top-level keys'))).toEqual(topKeys('workflow.schema.json'));
  expect(namesIn(section('workflows.md', 'Settings'))).toEqual(topKeys('countersign.schema.json'));
  for (const heading of ['Steps', 'Keys for scripts and agents', '`checkpoint`', '`steps`: groups and loops'])
    expect(namesIn(section('workflows.md', heading)).filter((key) => !keys.has(key))).toEqual([]);
  expect(keys.size).toBeGreaterThan(80);
  expect([...keys].filter((key) => !new RegExp(`\\b${key}\\b`).test(code.join(' ')))).toEqual([]);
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
