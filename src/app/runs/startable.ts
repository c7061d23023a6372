import { mapValues } from '../../core/json/json.ts';
import type { Input } from '../../core/workflow/workflow.ts';
import type { Project } from '../../host/project/project.ts';
import { validate } from '../../host/project/validation/validate.ts';
import { type Listing, workflowCache } from '../../host/project/workflows/workflow-cache.ts';

/** What a caller must know of a workflow to start it. */
export interface Startable {
  name: string;
  description: string | null;
  inputs: Record<string, Input & { required: boolean }>;
  errors: number;
}

/** A listing is replaced whenever a file of its workflow changes. */
const known = new WeakMap<Listing, Startable>();

export async function startable(project: Project): Promise<Startable[]> {
  const workflows: Startable[] = [];
  for await (const listing of workflowCache(project).all()) {
    const workflow = known.get(listing) ?? (await describe(project, listing));
    known.set(listing, workflow);
    workflows.push(workflow);
  }
  return workflows;
}

async function describe(project: Project, { name, description, errors }: Listing): Promise<Startable> {
  const { loader } = await validate(project, project.root, name);
  const declared = loader.definitions.get(name)?.workflow.inputs ?? {};
  const inputs = mapValues(declared, (input) => ({ ...input, required: input.default === undefined }));
  return { name, description, inputs, errors: errors.length };
}
