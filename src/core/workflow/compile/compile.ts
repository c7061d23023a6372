import type * as z from 'zod/mini';
import { mapValues, typeName } from '../../json/json.ts';
import { suggest } from '../../text/words.ts';
import { parseFile } from '../../yaml/shape.ts';
import type { Place, YamlFile } from '../../yaml/yaml-file.ts';
import { asDeclared, fitsType, typeOf } from '../inputs.ts';
import { stepsIn, stepsNamed } from '../navigate.ts';
import { type WorkflowSpec, workflowSchema } from '../schema/workflow-schema.ts';
import type { CheckpointStep, Input, Outcome, StepList, Workflow } from '../workflow.ts';
import { emptyList, StepCompiler } from './compile-steps.ts';
import { Reader, type ReadFile } from './reader.ts';

export interface Compiled {
  workflow: Workflow;
  reader: Reader;
  /** The file's own keys as they were parsed, those that features add included. */
  spec: WorkflowSpec;
}

/**
 * Builds a workflow from its file, and reports in that file any problem that prevents it. The rules in `rules/` are
 * checked separately, so that a run's stored definition still opens after a later version adds a rule.
 */
export function compileWorkflow(
  name: string,
  file: YamlFile,
  readFile: ReadFile,
  addedKeys: z.core.$ZodShape = {},
): Compiled | undefined {
  const spec = parseFile(file, workflowSchema(addedKeys));
  return spec && compileSpec(name, file, spec, readFile);
}

export function compileSpec(name: string, file: YamlFile, spec: WorkflowSpec, readFile: ReadFile): Compiled {
  const reader = new Reader(file, readFile);
  const steps = emptyList();
  const cleanup = emptyList(steps);
  const compiler = new StepCompiler(reader);
  compiler.fill(steps, spec.steps, ['steps']);
  compiler.fill(cleanup, spec.finally ?? [], ['finally']);

  const inputs = mapValues(spec.inputs ?? {}, (input, key) => compileInput(file, key, input));
  const workflow: Workflow = {
    name,
    description: spec.description,
    contract: spec.contract,
    inputs,
    vars: reader.values(spec.vars, ['vars'], { list: steps }),
    steps,
    finally: cleanup,
    outputs: reader.formulas(spec.outputs, ['outputs'], { list: steps }),
    outcomes: (spec.outcomes ?? []).map((outcome, index) => compileOutcome(reader, steps, outcome, index)),
    budget: spec.budget,
    all: new Map([...stepsIn(steps), ...stepsIn(cleanup)].map((step) => [step.address, step])),
  };
  return { workflow, reader, spec };
}

function compileInput(file: YamlFile, name: string, spec: NonNullable<WorkflowSpec['inputs']>[string]): Input {
  const input: Input = { type: spec?.type ?? typeOf(spec?.default) ?? 'string' };
  if (spec?.description) input.description = spec.description;
  if (spec?.default === undefined) return input;
  const at = ['inputs', name, 'default'];
  input.default = asDeclared(file.withSpelling(at, spec.default), input);
  if (!fitsType(input.default, input.type)) {
    const problem = `The input "${name}" has the type ${input.type}, but its default is ${typeName(input.default)}.`;
    file.report({ at, rule: 'wrong-type', problem, fix: 'Change the default or the type.' });
  }
  return input;
}

function compileOutcome(
  reader: Reader,
  list: StepList,
  given: NonNullable<WorkflowSpec['outcomes']>[number],
  index: number,
): Outcome {
  const spec = typeof given === 'string' ? { text: given } : given;
  const at = ['outcomes', index];
  return {
    at,
    text: spec.text,
    when: reader.condition(spec.when, [...at, 'when'], { list }),
    check: reader.condition(spec.check, [...at, 'check'], { list }),
    consent: spec.consent === undefined ? undefined : findGate(reader.file, list, spec.consent, [...at, 'consent']),
  };
}

function findGate(file: YamlFile, list: StepList, name: string, at: Place): CheckpointStep | undefined {
  const gates = [...stepsIn(list)].filter((step) => step.kind === 'checkpoint');
  const named = name.includes('/') ? gates.filter((gate) => gate.address === name) : stepsNamed(list, name);
  const [gate, another] = named.filter((step) => step.kind === 'checkpoint');
  if (!gate) {
    const ids = gates.map(({ id }) => id);
    const fix = suggest(name, ids);
    file.report({ at, rule: 'unknown-step', problem: `No checkpoint under "steps" has the id "${name}".`, fix });
  } else if (another) {
    const fix = `Name one by its groups too, such as "${gate.address}".`;
    file.report({ at, rule: 'ambiguous-step', problem: `Several checkpoints have the id "${name}".`, fix });
  }
  return gate;
}
