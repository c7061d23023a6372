import { type Json, type JsonObject, tryParseJson } from '../../../../core/json/json.ts';
import { fill } from '../../../../core/text/fill.ts';
import type { Origin } from '../model/notes.ts';
import { type Action, rootOf, type TechniqueStep, VARIABLE_PATH } from '../model/source-workflow.ts';
import { celPath, celTemplate, escapeTemplate } from './cel.ts';
import type { ActivityContext, Spec } from './context.ts';
import check from './texts/check.md?raw';
import derive from './texts/derive.md?raw';
import { CHILD_FOLDER, PLANNING_FOLDER } from './variables.ts';

export type Derivation = Extract<Action, { type: 'derive' }>;

interface Output {
  field: string;
  variable: string;
  isRequired: boolean;
  how?: string | undefined;
}

/** A technique's turn. It also returns the values that its step's actions leave to the agent. */
export function techniqueTurn(step: TechniqueStep, derived: Derivation[], context: ActivityContext): Spec {
  const { technique, inputs, at } = step;
  const values = valueList([...technique.inputs, ...technique.mentions], context);
  const given = [
    ...inputs.map(([name, value]) => [
      name,
      technique.references.includes(name) && value === step.renames.get(name) ? value : binding(value, context),
    ]),
    ...(step.description ? [['guidance', binding(step.description, context)]] : []),
  ];
  return {
    prompt_file: context.documents.prompt(technique.file, values, at),
    with: given.length > 0 ? Object.fromEntries(given) : undefined,
    ...turnSettings(technique.contracts, at, context),
    ...returning(
      [...context.variables.outputsOf(step), ...derived.map((action) => outputOf(action, context))],
      context,
    ),
  };
}

export function deriveTurn(derived: Derivation[], at: Origin, context: ActivityContext): Spec {
  const names = derived.flatMap(({ variable, how }) => [variable, ...wordsIn(how)]);
  return {
    prompt: `${fill(derive, { values: valueList(names, context) })}\n`,
    ...turnSettings([], at, context),
    ...returning(
      derived.map((action) => outputOf(action, context)),
      context,
    ),
  };
}

export function checkTurn(assertion: string, at: Origin, context: ActivityContext): Spec {
  context.notes.add(
    'left-to-agent',
    at,
    `No variable holds what this checks, so an agent checks it: ${assertion.split(': ', 1)}`,
  );
  const properties = { passed: { type: 'boolean' }, reason: { type: 'string' } };
  return {
    prompt: `${fill(check, { assertion: escapeTemplate(assertion), values: valueList(wordsIn(assertion), context) })}\n`,
    ...turnSettings([], at, context),
    expect: { json: { type: 'object', required: ['passed'], properties }, checks: ['self.json.passed'] },
  };
}

export function rulesFile(activity?: string): string {
  return activity ? `rules/${activity}.md` : 'rules/workflow.md';
}

function turnSettings(contracts: string[], at: Origin, { activity, agent, documents }: ActivityContext): Spec {
  const rules = [rulesFile(), rulesFile(activity.id)].filter((file) => documents.files.has(file));
  const shared = [...activity.guides, ...contracts].map((file) => documents.copy(file, at));
  return { agent, workdir: '${{ vars.workdir }}', instructions: [...new Set([...rules, ...shared])] };
}

function outputOf({ variable, how, when, at }: Derivation, { notes, variables }: ActivityContext): Output {
  notes.add('left-to-agent', at, `The source gives "${variable}" no value, so an agent returns it.`);
  return { field: variable, variable, isRequired: !when, how: how || variables.declared.get(variable)?.description };
}

function returning(outputs: Output[], { variables }: ActivityContext): Spec {
  if (outputs.length === 0) return {};
  const schema = ({ variable, how }: Output): JsonObject => ({
    ...variables.schemaOf(variable),
    ...(how && { description: how }),
  });
  const properties = Object.fromEntries(outputs.map((output) => [output.field, schema(output)]));
  const required = [...new Set(outputs.filter(({ isRequired }) => isRequired).map(({ field }) => field))];
  const sets = Object.fromEntries(outputs.map(({ variable, field }) => [variable, field]));
  return {
    expect: { json: { type: 'object', ...(required.length > 0 && { required }), properties } },
    sets: outputs.every(({ field, variable }) => field === variable) ? Object.keys(sets) : sets,
  };
}

/** A bound value is a variable if there is one of that name, and otherwise a template or a literal. */
function binding(value: Json, { variables: { known } }: ActivityContext): Json {
  if (typeof value !== 'string')
    return JSON.stringify(value).includes('${{') ? escapeTemplate(JSON.stringify(value)) : value;
  if (VARIABLE_PATH.test(value) && known.has(rootOf(value))) return `\${{ ${celPath(value, known)} }}`;
  const parsed = value.startsWith('[') && !value.includes('{') ? tryParseJson(value) : undefined;
  return parsed ?? celTemplate(value, known);
}

function valueList(names: string[], { variables: { known, declared, passed } }: ActivityContext): string {
  const own = [...passed.filter((name) => !declared.has(name)), CHILD_FOLDER, ...names]
    .filter((name) => known.has(name) && name !== PLANNING_FOLDER)
    .map((name) => [name, celPath(name, known)]);
  const common = [
    ['request', 'inputs.request'],
    [PLANNING_FOLDER, `vars.${PLANNING_FOLDER}`],
    ['gate_notes', 'vars.gate_notes'],
  ];
  return [...new Set([...common, ...own].map(([name, value]) => `- ${name}: \${{ ${value} }}`))].join('\n');
}

function wordsIn(text: string): string[] {
  return text.match(/\w+/g) ?? [];
}
