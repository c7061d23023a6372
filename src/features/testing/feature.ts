import type { Feature } from '../../runtime/feature/feature.ts';

/** Runs the tests in a workflow's `tests/` folder on the real engine, in a scratch project. */
export const testing: Feature = {
  workflowFiles: {
    validate: async (project, loader) => (await import('./files/read-test.ts')).testProblems(project, loader),
    editorSchemas: async () => ({ 'test.schema.json': (await import('./model/test-schema.ts')).testEditorSchema() }),
  },
  tests: async () => (await import('./operations/check-change.ts')).WORKFLOW_TESTS,
};
