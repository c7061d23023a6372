export { junitReport } from './model/junit.ts';
export { recordTest } from './operations/record-test.ts';
export { runTests, unapprovedAgentWrites } from './operations/run-tests.ts';
export type { TestHost } from './scratch/scratch.ts';
export type { RecordedTest, TestReport, TestResult } from './views.ts';
