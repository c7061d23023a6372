import { join, relative, resolve } from 'node:path';
import { suggest } from '../../../core/text/words.ts';
import { parseFile } from '../../../core/yaml/shape.ts';
import type { YamlFile } from '../../../core/yaml/yaml-file.ts';
import { entriesOf } from '../../../host/files/entries.ts';
import { isInside, statOf } from '../../../host/files/files.ts';
import type { Project } from '../../../host/project/project.ts';
import { readYaml } from '../../../host/project/source.ts';
import { fixturesOf } from '../model/test-case.ts';
import { TEST_SCHEMA, type TestSpec } from '../model/test-schema.ts';

export const TESTS_FOLDER = 'tests';
const TEST_KEYS = ['inputs', 'steps', 'answers', 'expect', 'event', 'body_file'];
/** These are near misses of those keys, but are usual in other tools' test data. */
const COMMON_KEYS = ['input', 'expected', 'events', 'step', 'answer'];
const TOP_KEY = /^["']?([\w-]+)["']? *:/gm;

export interface TestFile {
  name: string;
  path: string;
  file: YamlFile;
  spec: TestSpec;
}

/** The tests in a workflow's folder. YAML files that belong to other tools, and fixtures, are left out. */
export function findTests(project: Project, folder: string): TestFile[] {
  const tests = join(folder, TESTS_FOLDER);
  const found = yamlNamesIn(tests).flatMap((name): TestFile | [] => {
    const path = join(tests, name);
    if (statOf(path)?.isDirectory() || project.isHidden(path)) return [];
    const { file, text } = readYaml(project, path);
    if (!isTest(file, text)) return [];
    return { name: name.replace(/\.ya?ml$/i, ''), path, file, spec: parseFile(file, TEST_SCHEMA) ?? {} };
  });
  const fixtures = new Set(found.flatMap(({ spec }) => fixturesOf(spec).map(([path]) => resolve(tests, path))));
  return found.filter(({ path }) => !fixtures.has(path));
}

/** The YAML files beside some tests that are neither tests nor fixtures. They are named, in case one was meant as a test. */
export function otherYamlFiles(project: Project, folder: string, found: TestFile[]): string[] {
  const known = filesOf(found);
  const paths = yamlNamesIn(join(folder, TESTS_FOLDER)).map((name) => join(folder, TESTS_FOLDER, name));
  return paths.filter((path) => !known.includes(path)).map((path) => project.shorten(path));
}

/** The tests in a workflow's folder and their fixtures, as paths from that folder. */
export function testFilesIn(project: Project, folder: string): string[] {
  return filesOf(findTests(project, folder))
    .filter((path) => isInside(join(folder, TESTS_FOLDER), path))
    .map((path) => relative(folder, path));
}

function filesOf(tests: TestFile[]): string[] {
  return tests.flatMap(({ path, spec }) => [
    path,
    ...fixturesOf(spec).map(([fixture]) => resolve(path, '..', fixture)),
  ]);
}

function yamlNamesIn(folder: string): string[] {
  return entriesOf(folder)
    .flatMap(({ name }) => (/^[^.].*\.ya?ml$/i.test(name) ? name : []))
    .sort();
}

/** A file with a test's key, or a near miss of one, is a test, so that a typo is reported and not passed over. */
function isTest({ data }: YamlFile, text: string): boolean {
  if (data !== undefined && (typeof data !== 'object' || Array.isArray(data))) return false;
  const keys = data === undefined ? [...text.matchAll(TOP_KEY)].map(([, key = '']) => key) : Object.keys(data ?? {});
  return (
    keys.every((key) => Object.hasOwn(TEST_SCHEMA.shape, key)) ||
    keys.some((key) => !COMMON_KEYS.includes(key) && suggest(key, TEST_KEYS).startsWith('Did you mean'))
  );
}
