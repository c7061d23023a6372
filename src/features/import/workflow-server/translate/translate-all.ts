import { CountersignError } from '../../../../core/errors.ts';
import { suggest } from '../../../../core/text/words.ts';
import { Notes, type Origin } from '../model/notes.ts';
import { type SourceWorkflow, type Step, stepsOf, type Trigger } from '../model/source-workflow.ts';
import { LIBRARY, type SourceFolder } from '../source/folder.ts';
import { readWorkflow } from '../source/workflow.ts';
import type { OutputFile } from './documents.ts';
import type { Variables } from './variables.ts';
import { prepare, translate } from './workflow.ts';

/** A step of the source, and its address in the translation. */
export interface StepRecord extends Origin {
  id: string;
  kind: Step['kind'];
  path: string;
}

export interface Translation {
  name: string;
  at: Origin;
  notes: Notes;
  steps: StepRecord[];
  triggers: Trigger[];
  requiredInputs: string[];
  /** Undefined if it could not be translated. */
  files: Map<string, OutputFile> | undefined;
}

/** Translates the named workflows, or all, and those that they trigger. It writes nothing. */
export function translateAll(folder: SourceFolder, names: string[], agent: string | undefined): Translation[] {
  const wanted = new Set(names.length > 0 ? names : folder.workflowNames);
  const read = new Map<string, { workflow: SourceWorkflow | undefined; notes: Notes }>();
  for (const name of wanted) {
    requireWorkflow(folder, name);
    const notes = new Notes();
    const workflow = notes.attempt(() => readWorkflow(folder, name, notes));
    read.set(name, { workflow: notes.hasErrors ? undefined : workflow, notes });
    for (const { workflow: child, at } of triggersOf(workflow)) {
      if (folder.workflowNames.includes(child)) wanted.add(child);
      else
        notes.add('missing-reference', at, `There is no workflow "${child}" to trigger. Put it in the source folder.`);
    }
  }

  const triggers = [...read.values()].flatMap(({ workflow }) => triggersOf(workflow));
  const children = new Map<string, Variables>();
  for (const [name, { workflow, notes }] of read) {
    const passed = triggers.filter((trigger) => trigger.workflow === name).flatMap(({ passes }) => passes);
    if (workflow) children.set(name, prepare(workflow, passed, notes));
  }

  return [...read].map(([name, { workflow, notes }]) => {
    const variables = children.get(name);
    const files =
      workflow && variables && notes.attempt(() => translate(folder, { workflow, variables, notes, agent, children }));
    return {
      name,
      at: { file: folder.workflowFile(name) ?? name, line: 1 },
      notes,
      steps: workflow?.activities.flatMap(({ id, steps }) => recordsOf(steps, id)) ?? [],
      triggers: triggersOf(workflow),
      requiredInputs: [...(variables?.inputs ?? [])]
        .filter(([, input]) => input.default === undefined)
        .map(([input]) => input),
      files: notes.hasErrors ? undefined : files,
    };
  });
}

function requireWorkflow({ workflowNames, root }: SourceFolder, name: string): void {
  if (workflowNames.includes(name)) return;
  const problem =
    name === LIBRARY
      ? `"${LIBRARY}" is the library that other workflows draw on, and is not imported.`
      : `There is no workflow "${name}" in ${root}.`;
  throw new CountersignError('not_found', problem, { hint: suggest(name, workflowNames) });
}

function triggersOf(workflow: SourceWorkflow | undefined): Trigger[] {
  return workflow ? stepsOf(workflow).filter((step) => step.kind === 'trigger') : [];
}

function recordsOf(steps: Step[], parent: string): StepRecord[] {
  return steps.flatMap((step) => {
    const path = `${parent}/${step.id}`;
    return [
      { id: step.id, kind: step.kind, path, ...step.at },
      ...('steps' in step ? recordsOf(step.steps, path) : []),
    ];
  });
}
