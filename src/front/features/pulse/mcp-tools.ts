import * as z from 'zod/mini';
import { lookUp } from '../../../app/lists/lists.ts';
import { finding, findings } from '../../../features/pulse/index.ts';
import { firstOf, mcpTool } from '../../mcp/tool.ts';

export const FINDING_TOOLS = [
  mcpTool({
    name: 'list_findings',
    description: 'Lists unresolved findings (faults seen across runs), or all.',
    input: z.strictObject({ workflow: z.optional(z.string()), all: z.optional(z.boolean()) }),
    readOnly: true,
    async call(args, { app, host }) {
      const found = await findings(app, args);
      const headlines = found.map(({ evidence, examples, before, after, judgement, ...headline }) => headline);
      return firstOf('findings', headlines, host.command('findings', ...(args.all ? ['--all'] : []), '--json'));
    },
  }),
  mcpTool({
    name: 'get_finding',
    description: 'Gives a finding with its evidence.',
    input: z.strictObject({ finding: z.string() }),
    readOnly: true,
    call: async (args, { app }) => finding(app, (await lookUp(app, args.finding, 'finding')).id),
  }),
];
