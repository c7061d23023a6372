import * as z from 'zod/mini';
import { finding, findings } from '../../../app/findings.ts';
import { lookUp } from '../../../app/lists.ts';
import { validate } from '../../../app/validate.ts';
import { isError } from '../../../core/definition/problem.ts';
import { mapValues } from '../../../core/json.ts';
import { mcpTool } from '../tool.ts';

const workflow = z.optional(z.string());

export const PROJECT_TOOLS = [
  mcpTool({
    name: 'list_workflows',
    description: "Lists the project's workflows, with their inputs.",
    input: z.strictObject({}),
    readOnly: true,
    async call(_, { app: { project } }) {
      const { loader, problems } = await validate(project, project.root);
      const workflows = project.workflowNames().map((name) => {
        const { description = null, inputs = {} } = loader.definitions.get(name)?.workflow ?? {};
        const errors = problems.filter((problem) => isError(problem) && problem.file.startsWith(`workflows/${name}/`));
        return {
          name,
          description,
          inputs: mapValues(inputs, (input) => ({ ...input, required: input.default === undefined })),
          errors: errors.length,
        };
      });
      return { workflows };
    },
  }),
  mcpTool({
    name: 'validate_workflow',
    description: 'Checks one workflow, or all. Gives each problem with its line and the way out.',
    input: z.strictObject({ workflow }),
    readOnly: true,
    async call(args, { app: { project } }) {
      const { problems } = await validate(project, project.root, args.workflow);
      return { valid: !problems.some(isError), problems };
    },
  }),
  mcpTool({
    name: 'list_findings',
    description: 'Lists unresolved findings (faults seen across runs), or all.',
    input: z.strictObject({ workflow, all: z.optional(z.boolean()) }),
    readOnly: true,
    async call(args, { app }) {
      const found = await findings(app, args);
      return { findings: found.map(({ evidence, before, after, judgement, ...headline }) => headline) };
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
