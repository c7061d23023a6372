import type { Json } from '../../core/json/json.ts';
import { Masker } from '../../core/masking/mask.ts';
import type { Input } from '../../core/workflow/workflow.ts';
import type { Problem } from '../../core/yaml/problem.ts';
import { unmask } from '../../host/evidence/masked-events.ts';
import { readSource } from '../../host/project/source.ts';
import { validate } from '../../host/project/validation/validate.ts';
import type { Definition } from '../../host/project/workflows/definitions.ts';
import { openSnapshot, type SavedDefinition } from '../../host/project/workflows/snapshot.ts';
import { historyOf } from '../../host/store/journal/history.ts';
import { passwordsOf } from '../../runtime/runs/run-secrets.ts';
import { requireWorkflow } from '../../runtime/runs/workflow-names.ts';
import type { App } from '../app.ts';
import { type OutlineStep, outline } from './outline.ts';

export interface InputView {
  name: string;
  type: Input['type'];
  required: boolean;
  default: Json;
  description: string | null;
}

export interface DefinitionView {
  name: string;
  description: string | null;
  contract: string | null;
  /** Its YAML file, from the project, and that file's text. */
  file: string;
  source: string;
  inputs: InputView[];
  steps: OutlineStep[];
  finally: OutlineStep[];
  outcomes: string[];
}

export interface WorkflowView extends DefinitionView {
  problems: Problem[];
}

/** A workflow as it is now. One that makes no sense has only its text and its problems. */
export async function workflowView({ project }: App, name: string): Promise<WorkflowView> {
  requireWorkflow(project, name);
  const { loader, problems } = await validate(project, project.root, name);
  const definition = loader.definitions.get(name);
  if (definition) return { ...definitionView(definition), problems };
  const read = readSource(project, project.workflowFile(name) ?? '');
  const blank = { description: null, contract: null, inputs: [], steps: [], finally: [], outcomes: [] };
  return { name, file: read.name, source: 'text' in read ? read.text : '', ...blank, problems };
}

/** The definition that a run keeps. */
export async function runDefinition(app: App, run: string): Promise<DefinitionView> {
  const { created, definition } = await historyOf(app.store, run);
  const snapshot = openSnapshot(app, definition);
  const view = definitionView(snapshot.get(created.workflow) as SavedDefinition);
  const masker = new Masker(passwordsOf(snapshot, unmask(app.evidence, created)));
  return masker.value(view as unknown as Json) as unknown as DefinitionView;
}

function definitionView({ workflow, file, yaml }: Definition): DefinitionView {
  return {
    name: workflow.name,
    description: workflow.description ?? null,
    contract: workflow.contract ?? null,
    file,
    source: yaml,
    inputs: Object.entries(workflow.inputs).map(([name, input]) => ({
      name,
      type: input.type,
      required: input.default === undefined,
      default: input.default ?? null,
      description: input.description ?? null,
    })),
    steps: outline(workflow.steps),
    finally: outline(workflow.finally),
    outcomes: workflow.outcomes.map(({ text }) => text),
  };
}
