import * as z from 'zod/mini';
import { startable } from '../../../app/runs/startable.ts';
import { isError } from '../../../core/yaml/problem.ts';
import { validateAll } from '../../../host/project/validation/validate.ts';
import { requireWorkflow } from '../../../runtime/runs/workflow-names.ts';
import { mcpTool } from '../tool.ts';

export const PROJECT_TOOLS = [
  mcpTool({
    name: 'list_workflows',
    description: 'Lists workflows and their inputs.',
    input: z.strictObject({}),
    readOnly: true,
    call: async (_, { app }) => ({ workflows: await startable(app.project) }),
  }),
  mcpTool({
    name: 'validate_workflow',
    description: 'Checks one workflow, or all. Gives each problem with its line and fix.',
    input: z.strictObject({ workflow: z.optional(z.string()) }),
    readOnly: true,
    async call(args, { app: { project } }) {
      if (args.workflow !== undefined) requireWorkflow(project, args.workflow);
      const { problems } = await validateAll(project, project.root, args.workflow);
      return { valid: !problems.some(isError), problems };
    },
  }),
];
