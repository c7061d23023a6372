import type { Json } from '../../../../core/json/json.ts';
import { Notes } from '../model/notes.ts';
import { idsIn, type Sentence, type SourceWorkflow } from '../model/source-workflow.ts';
import type { SourceFolder } from '../source/folder.ts';
import { uniqueIds } from '../source/ids.ts';
import { inRunningOrder, separateIds, translateActivities } from './activities.ts';
import { celLiteral } from './cel.ts';
import { BOOKKEEPING, type Context } from './context.ts';
import { Documents, type OutputFile } from './documents.ts';
import { implyEffects } from './effects.ts';
import { addLoopQuestions } from './loops.ts';
import { translateOutcomes } from './outcomes.ts';
import generalRules from './texts/rules.md?raw';
import { rulesFile } from './turns.ts';
import { PLANNING_FOLDER, Variables } from './variables.ts';
import { waivesGates } from './wording.ts';
import { writeYaml } from './yaml.ts';

/** Values that the server takes from its session, and that a run must be given as inputs. */
const SESSION_INPUTS = {
  request: {
    type: 'string',
    default: '',
    description: 'What you want done, in your own words. Every turn is shown it.',
  },
  workdir: {
    type: 'string',
    default: '',
    description: "The absolute path of the folder that agents work in. If empty, the run's workspace.",
  },
  [PLANNING_FOLDER]: {
    type: 'string',
    default: '',
    description: "Where agents keep their documents, inside workdir. If empty, the run's workspace.",
  },
};
const REQUEST_NAMES = /^user_(request|description)$/;

/** Prepares a workflow for translation. This is a separate pass, because its parents need to know its inputs. */
export function prepare(workflow: SourceWorkflow, passed: string[], notes: Notes): Variables {
  workflow.activities = inRunningOrder(workflow, notes);
  implyEffects(workflow, notes);
  addLoopQuestions(workflow, new Variables(workflow, passed, new Notes()));
  separateIds(workflow, notes);
  return new Variables(workflow, passed, notes);
}

/** The files of the translated workflow, by their paths in its folder. */
export function translate(
  folder: SourceFolder,
  given: Pick<Context, 'workflow' | 'variables' | 'notes' | 'agent' | 'children'>,
): Map<string, OutputFile> {
  const { workflow, variables, notes } = given;
  const documents = new Documents(folder, workflow.name, notes);
  const writeRules = (file: string, heading: string, rules: Sentence[], lead = ''): void => {
    const bullets = formatRules(rules, notes);
    const data = [lead, bullets && `# ${heading}\n\n${bullets}\n`].filter(Boolean).join('\n');
    if (data) documents.files.set(file, { data });
  };
  writeRules(rulesFile(), 'Rules', workflow.rules, generalRules);
  for (const { id, rules } of workflow.activities) writeRules(rulesFile(id), `Rules of ${id}`, rules);

  const { outcomes, consents } = translateOutcomes(workflow, notes);
  const end = uniqueIds(idsIn(workflow))('end');
  const steps = translateActivities({ ...given, documents, consents, end });
  documents.copyOwn(workflow.at);

  const used = JSON.stringify(steps);
  const added = Object.entries(BOOKKEEPING).filter(([name]) => name === 'gate_notes' || used.includes(`vars.${name}`));
  const definition = {
    description: workflow.description,
    inputs: { ...SESSION_INPUTS, ...Object.fromEntries(variables.inputs) },
    vars: { ...startingValues(variables), ...Object.fromEntries(added.map(([name, { start }]) => [name, start])) },
    steps,
    outputs: { [PLANNING_FOLDER]: `vars.${PLANNING_FOLDER}` },
    outcomes: outcomes.length > 0 ? outcomes : undefined,
  };
  const described = workflow.variables.filter(({ name }) => !variables.inputs.has(name) && name !== PLANNING_FOLDER);
  const comments = new Map([
    ...described.map(({ name, description = '' }) => [name, description] as const),
    ...added.map(([name, { about }]) => [name, about] as const),
  ]);
  const heading = [`Imported from workflow-server's ${workflow.at.file}.`, ...workflow.credits];
  return documents.files.set('workflow.yaml', { data: writeYaml(definition, heading, comments) });
}

function formatRules(rules: Sentence[], notes: Notes): string {
  const dropped = rules.filter(({ text }) => waivesGates(text) && !/\b(never|not|no)\b[^.]{0,20}auto/i.test(text));
  for (const { at } of dropped)
    notes.add('headless-rule', at, 'This rule lets a gate be passed without being shown. Here every gate is shown.');
  return rules
    .filter((rule) => !dropped.includes(rule))
    .map(({ text }) => `- ${text}`)
    .join('\n');
}

function startingValues(variables: Variables): Record<string, Json> {
  const folder = (name: string): [string, string] => [
    name,
    `\${{ inputs.${name} == '' ? run.workspace : inputs.${name} }}`,
  ];
  const own = [...variables.known]
    .filter(([name, { mayBeAbsent }]) => !mayBeAbsent && name !== PLANNING_FOLDER && name !== 'workdir')
    .map(([name]): [string, Json] => {
      const value = variables.initialOf(name) ?? null;
      const fromInput =
        REQUEST_NAMES.test(name) && variables.inputs.get(name)?.default === ''
          ? `inputs.${name} == '' ? inputs.request : inputs.${name}`
          : variables.startOf(name);
      const formula = fromInput ?? (JSON.stringify(value).includes('${{') && celLiteral(value));
      return [name, formula ? `\${{ ${formula} }}` : value];
    });
  return Object.fromEntries([folder('workdir'), folder(PLANNING_FOLDER), ...own]);
}
