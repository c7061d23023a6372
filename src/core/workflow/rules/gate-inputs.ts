import { evaluateField } from '../../decisions/form/field.ts';
import { StepError } from '../../errors.ts';
import type { Computed } from '../../expression/expression.ts';
import { EMPTY_CONTEXT } from '../../expression/expression.ts';
import { isOfOutput } from '../../next/reads.ts';
import type { Complaint } from '../../yaml/yaml-file.ts';
import type { Compiled } from '../compile/compile.ts';
import { fieldsBehind, reviewsStep } from '../data-flow.ts';
import { accepts } from '../gate-options.ts';
import { contains, groupsAround, stepsNamed } from '../navigate.ts';
import type { CheckpointStep, GateInput, Step, Workflow } from '../workflow.ts';

/** Checks what a gate lets a person fill in or correct. */
export function* gateInputRules({ workflow }: Compiled): Generator<Complaint> {
  for (const gate of workflow.all.values()) {
    if (gate.kind !== 'checkpoint') continue;
    for (const [name, input] of Object.entries(gate.inputs)) yield* checkInput(gate, name, input);
    if (gate.editable && 'step' in gate.editable) yield* checkEditable(workflow, gate, gate.editable.step);
    else if (gate.editable && 'reviewedFile' in gate.editable && gate.editable.reviewedFile < 0)
      yield {
        at: [...gate.at, 'editable'],
        rule: 'not-editable',
        problem: `"${gate.id}" does not review this file.`,
        fix: 'Add the same { file: PATH } to "reviews".',
      };
  }
}

function* checkInput(gate: CheckpointStep, name: string, input: GateInput): Generator<Complaint> {
  const at = [...gate.at, 'inputs', name];
  const isPassedByTimer = gate.options.some((option) => option.id === gate.timer?.option && accepts(gate, option));
  if (isPassedByTimer && !input.default) {
    const problem = `A timer can pass "${gate.id}", but it has no value for the input "${name}".`;
    yield { at, rule: 'timer-needs-default', problem, fix: 'Give the input a default, or remove auto_advance.' };
  }
  // Values that depend on the run are checked when the gate is asked.
  const ifFixed = (value: Computed | undefined): Computed | undefined => (value?.references.length ? undefined : value);
  try {
    evaluateField(name, { ...input, default: ifFixed(input.default), choices: ifFixed(input.choices) }, EMPTY_CONTEXT);
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    yield { at, rule: 'wrong-type', problem: error.message, fix: 'Change its type, its default or its choices.' };
  }
}

function* checkEditable(workflow: Workflow, gate: CheckpointStep, id: string): Generator<Complaint> {
  const at = [...gate.at, 'editable'];
  const [draft] = stepsNamed(gate.list, id);
  const refuse = (problem: string, fix: string): Complaint => ({ at, rule: 'not-editable', problem, fix });
  if (!draft || !reviewsStep(gate, draft))
    yield refuse(
      `"${gate.id}" does not review a step "${id}".`,
      'Write STEP, STEP/FILE or { file: PATH }, and add that step or file to "reviews".',
    );
  else if (draft.kind !== 'run' && draft.kind !== 'agent')
    yield refuse(
      `"${id}" is not a script or an agent step, so it has no text to correct.`,
      'Name the step that writes the draft.',
    );
  else if ([...groupsAround(draft)].some((group) => group.loop?.type === 'for_each' && !contains(group, gate)))
    yield refuse(`"${id}" makes a draft for each item of a loop.`, 'Move the gate into that loop.');
  else if (Object.keys(draft.sets).length > 0)
    yield refuse(
      `The variables that "${id}" sets would keep the uncorrected text.`,
      `Remove its "sets", and read steps.${id} after the gate.`,
    );
  else yield* checkEarlyReaders(workflow, gate, draft);
}

/** What a step makes from the draft before the gate is not made again after a correction. */
function* checkEarlyReaders(workflow: Workflow, gate: CheckpointStep, draft: Step): Generator<Complaint> {
  for (const step of workflow.all.values()) {
    if (step.order <= draft.order || step.order >= gate.order || step.kind === 'checkpoint') continue;
    if (!fieldsBehind(workflow, step.list, step.references).some((read) => read.step === draft && isOfOutput(read)))
      continue;
    yield {
      at: step.at,
      ...(step.kind !== 'set' && { severity: 'warning' }),
      rule: 'read-before-correction',
      problem: `"${step.id}" reads "${draft.id}" before "${gate.id}" lets a person correct it, so it gets the uncorrected text.`,
      fix: 'Move it after the gate.',
    };
  }
}
