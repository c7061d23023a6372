import * as z from 'zod/mini';
import { projectKey, receipt } from '../../../features/receipts/index.ts';
import { mcpTool } from '../../mcp/tool.ts';
import { runNamed } from '../../mcp/tools/runs.ts';
import { verifyRequested } from './verify-request.ts';

/** One tool does the work of three commands, because the list of tools costs tokens in every conversation. */
export const RECEIPT_TOOLS = [
  mcpTool({
    name: 'get_receipt',
    description: "Gives and verifies a run's signed receipt, and that these files were approved.",
    input: z.strictObject({ run: z.string(), sha256: z.optional(z.array(z.string())) }),
    readOnly: true,
    async call({ run, sha256 }, call) {
      const { project } = call.app;
      const envelope = await receipt(call.app, await runNamed(call, run));
      const { statement: _, ...verification } = await verifyRequested(project, { receipt: envelope, sha256 });
      return { receipt: envelope, key: projectKey(project), verification };
    },
  }),
];
