import * as z from 'zod/mini';
import { runTests } from '../../../features/testing/index.ts';
import { mcpTool } from '../../mcp/tool.ts';

export const TEST_TOOLS = [
  mcpTool({
    name: 'test_workflow',
    description: "Runs a workflow's tests, or all.",
    input: z.strictObject({ workflow: z.optional(z.string()) }),
    readOnly: true,
    async call({ workflow }, { app, host }) {
      const { tests, ...rest } = await runTests(app, {
        workflow,
        cwd: app.project.root,
        signal: host.signal,
        isByName: true,
      });
      return {
        passed: tests.length > 0 && tests.every(({ passed }) => passed),
        tests: tests.map(({ duration_ms, live, ...result }) => result),
        ...rest,
      };
    },
  }),
];
