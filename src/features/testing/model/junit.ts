import { groupBy } from '../../../core/group-by.ts';
import type { TestResult } from '../views.ts';

/** XML 1.0 cannot hold most control characters, even as references. */
const NOT_IN_XML = /(?![\t\n])[\p{Cc}\p{Cs}\ufffe\uffff]/gu;

/** Results in the JUnit XML format that CI servers read, with one suite for each workflow. */
export function junitReport(results: TestResult[]): string {
  const suites = [...groupBy(results, ({ workflow }) => workflow)].flatMap(([workflow, own]) => [
    `  <testsuite name="${xml(workflow)}" ${totals(own)}>`,
    ...own.map(testCase),
    '  </testsuite>',
  ]);
  const opening = ['<?xml version="1.0" encoding="UTF-8"?>', `<testsuites name="countersign" ${totals(results)}>`];
  return [...opening, ...suites, '</testsuites>', ''].join('\n');
}

function totals(results: TestResult[]): string {
  const failures = results.filter(({ passed }) => !passed).length;
  const seconds = results.reduce((sum, { duration_ms }) => sum + duration_ms, 0) / 1000;
  return `tests="${results.length}" failures="${failures}" errors="0" time="${seconds}"`;
}

function testCase({ workflow, name, file, duration_ms, passed, problems }: TestResult): string {
  const tag = `    <testcase name="${xml(name)}" classname="${xml(workflow)}" file="${xml(file)}" time="${duration_ms / 1000}"`;
  if (passed) return `${tag}/>`;
  const [summary = ''] = problems.join('\n').split('\n');
  return `${tag}>\n      <failure message="${xml(summary)}">${xml(problems.join('\n\n'))}</failure>\n    </testcase>`;
}

function xml(text: string): string {
  const names: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot' };
  return text.replace(NOT_IN_XML, '\ufffd').replace(/[&<>"]/g, (character) => `&${names[character]};`);
}
