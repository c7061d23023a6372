import { mapValues } from '../../json/json.ts';
import { suggest } from '../../text/words.ts';
import { parseDuration } from '../../time/duration.ts';
import type { StepSpec } from '../schema/step-schema.ts';
import type { CheckpointStep, Option, Review, StepBase } from '../workflow.ts';
import type { Reader } from './reader.ts';

type Spec = StepSpec<'checkpoint'>;

const MIN_TIMER_MS = 1000;

const DEFAULT_OPTIONS: Option[] = [
  { id: 'approve', label: 'Approve', effect: 'continue', set: {}, needsNote: false },
  { id: 'reject', label: 'Reject', effect: 'stop', set: {}, needsNote: false },
];

export function compileCheckpoint(reader: Reader, base: StepBase, spec: Spec): CheckpointStep {
  const { at, list } = base;
  const options = spec.options ? compileOptions(reader, base, spec.options) : DEFAULT_OPTIONS;
  return {
    ...base,
    kind: 'checkpoint',
    message: reader.value(spec.checkpoint, [...at, 'checkpoint'], { list }),
    options,
    timer: spec.auto_advance && compileTimer(reader, base, spec.auto_advance, options),
    reviews: spec.reviews?.map((review, index): Review => {
      if (typeof review === 'string') return { step: review };
      const path = reader.value('file' in review ? review.file : review.git, [...at, 'reviews', index], { list });
      return 'file' in review ? { file: path } : { git: path };
    }),
    answerBy: spec.answer_by ?? ['person'],
    commitMessage: reader.optionalValue(spec.commit_message, [...at, 'commit_message'], { list }),
    supersede: spec.supersede ?? false,
    approvers: spec.approvers,
    approvals: spec.approvals ?? 1,
    preventsSelfReview: spec.prevent_self_review ?? false,
    signed: spec.signed ?? false,
    remindMs: parseDuration(spec.remind ?? ''),
    inputs: compileInputs(reader, base, spec.inputs ?? {}),
    editable: compileEditable(spec),
  };
}

function compileInputs(
  reader: Reader,
  { at, list }: StepBase,
  specs: NonNullable<Spec['inputs']>,
): CheckpointStep['inputs'] {
  return mapValues(specs, (spec, name) => {
    const place = [...at, 'inputs', name];
    const { type, description, choices } = spec ?? {};
    return {
      type,
      description,
      default: reader.optionalValue(spec?.default, [...place, 'default'], { list }),
      choices: reader.optionalValue(choices, [...place, 'choices'], { list }),
    };
  });
}

function compileEditable({ editable, reviews = [] }: Spec): CheckpointStep['editable'] {
  if (editable === undefined) return undefined;
  if (typeof editable !== 'string') {
    const files = reviews.flatMap((review) => (typeof review !== 'string' && 'file' in review ? review.file : []));
    return { reviewedFile: files.indexOf(editable.file) };
  }
  const [step = '', ...path] = editable.split('/');
  return { step, file: path.join('/') || undefined };
}

function compileOptions(reader: Reader, { at, list }: StepBase, specs: NonNullable<Spec['options']>): Option[] {
  return specs.map((spec, index) => {
    if (specs.findIndex(({ id }) => id === spec.id) < index) {
      const problem = `Two options have the id "${spec.id}".`;
      reader.file.report({ at: [...at, 'options', index, 'id'], rule: 'duplicate-id', problem, fix: 'Rename one.' });
    }
    return {
      id: spec.id,
      label: spec.label ?? spec.id,
      effect: spec.then,
      set: reader.formulas(spec.set, [...at, 'options', index, 'set'], { list, self: true }),
      needsNote: spec.note === 'required',
      consents: spec.consents,
    };
  });
}

function compileTimer(
  { file }: Reader,
  base: StepBase,
  { option, after }: NonNullable<Spec['auto_advance']>,
  options: Option[],
): CheckpointStep['timer'] {
  const at = [...base.at, 'auto_advance'];
  const afterMs = parseDuration(after) ?? 0;
  if (afterMs < MIN_TIMER_MS) {
    const problem = 'A timer of under a second gives nobody a chance to answer.';
    file.report({
      at: [...at, 'after'],
      rule: 'wrong-value',
      problem,
      fix: 'Use 1s or more, or remove the checkpoint.',
    });
  }
  const ids = options.map(({ id }) => id);
  if (!ids.includes(option)) {
    const problem = `"${base.id}" has no option "${option}".`;
    file.report({ at: [...at, 'option'], rule: 'unknown-option', problem, fix: suggest(option, ids) });
  }
  return { option, afterMs };
}
