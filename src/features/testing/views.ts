/** One test's result, as `--json` lists it. */
export interface TestResult {
  workflow: string;
  name: string;
  passed: boolean;
  /** Why it failed. Each starts with a file, a line and a column. */
  problems: string[];
  /** Parts of the test that had no effect. They do not fail it. */
  warnings: string[];
  file: string;
  duration_ms: number;
  /** What each attempt at a step that was named by `--live` gave. */
  live: LiveOutput[];
}

export interface LiveOutput {
  step: string;
  text: string;
  /** The start of each output file. Null for one that is not text. */
  files: Record<string, string | null>;
}

/** What no test of a workflow reached. An option is written `gate: option`. */
export interface Unreached {
  workflow: string;
  steps: string[];
  options: string[];
}

export interface TestReport {
  tests: TestResult[];
  /** Empty if only some of a workflow's tests were chosen. */
  unreached: Unreached[];
  /** The workflows that have no tests. */
  untested: string[];
  /** The YAML files in `tests/` folders that have none of a test's keys. */
  ignored: string[];
}

export interface RecordedTest extends TestResult {
  fixtures: string[];
  /** The steps that were given a stand-in, each with the reason. */
  stand_ins: Record<string, string>;
}
