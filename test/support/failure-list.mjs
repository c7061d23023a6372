import { appendFileSync } from 'node:fs';

const LINES_OF_AN_ERROR = 6;

/** A Vitest reporter that adds each failure, in a few lines, to the file that `TEST_FAILURES` names. */
export default class FailureList {
  onTestRunEnd(modules, unhandledErrors) {
    const store = process.env.TEST_POSTGRES_URL ? 'Postgres' : 'SQLite';
    const failures = [
      ...modules.flatMap(failuresOf),
      ...unhandledErrors.map((error) => [`outside any test, during ${error.VITEST_TEST_PATH ?? 'the run'}`, error]),
    ];
    for (const [place, error] of failures)
      appendFileSync(process.env.TEST_FAILURES, `Failed on ${store}: ${place}\n${describe(error)}\n`);
  }
}

function failuresOf(module) {
  const at = (name, errors = []) => errors.map((error) => [`${module.relativeModuleId} > ${name}`, error]);
  return [
    ...at('the file itself', module.errors()),
    ...[...module.children.allSuites()].flatMap((suite) => at(suite.fullName, suite.errors())),
    ...[...module.children.allTests('failed')].flatMap((test) => at(test.fullName, test.result().errors)),
  ];
}

function describe({ message, stacks = [] }) {
  const calls = stacks.slice(0, 3).map(({ file, line }) => `at ${file}:${line}`);
  const lines = [...String(message).split('\n').slice(0, LINES_OF_AN_ERROR), ...calls];
  return lines.map((line) => `  ${line.slice(0, 300)}`).join('\n');
}
