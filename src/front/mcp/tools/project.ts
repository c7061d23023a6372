import * as z from 'zod/mini';
import { lookUp } from '../../../app/lists/lists.ts';
import { startable } from '../../../app/runs/startable.ts';
import { isError } from '../../../core/yaml/problem.ts';
import { finding, findings } from '../../../features/pulse/operations/findings.ts';
import { validateAll } from '../../../host/project/validate.ts';
import { requireWorkflow } from '../../../runtime/runs/workflow-names.ts';
import { firstOf, mcpTool } from '../tool.ts';

const workflow = z.optional(z.string());

export const PROJECT_TOOLS = [
  mcpTool({
    name: 'list_workflows',
    description: "Lists the project's workflows, with their inputs.",
    input: z.strictObject({}),
    readOnly: true,
    call: async (_, { app }) => ({ workflows: await startable(app.project) }),
  }),
  mcpTool({
    name: 'validate_workflow',
    description: 'Checks one workflow, or all. Gives each problem with its line and the way out.',
    input: z.strictObject({ workflow }),
    readOnly: true,
    async call(args, { app: { project } }) {
      if (args.workflow !== undefined) requireWorkflow(project, args.workflow);
      const { problems } = await validateAll(project, project.root, args.workflow);
      return { valid: !problems.some(isError), problems };
    },
  }),
  mcpTool({
    name: 'list_findings',
    description: 'Lists unresolved findings (faults seen across runs), or all.',
    input: z.strictObject({ workflow, all: z.optional(z.boolean()) }),
    readOnly: true,
    async call(args, { app, host }) {
      const found = await findings(app, args);
      const headlines = found.map(({ evidence, before, after, judgement, ...headline }) => headline);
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
