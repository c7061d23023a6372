import * as z from 'zod/mini';
import { ANSWERERS } from '../../access/actor.ts';
import {
  anyValue,
  duration,
  flag,
  name,
  optional,
  personName,
  positiveInt,
  required,
  text,
} from '../../yaml/fields.ts';

/** The schema of a `checkpoint` step, given the keys that every step has. */
export function gateSchema<Keys extends z.core.$ZodShape>(anyStep: Keys) {
  const option = z.strictObject({
    id: required(name, 'What a person types to choose the option.'),
    label: optional(text, 'What a person reads.'),
    // biome-ignore lint/suspicious/noThenProperty: the format's name for it, and never a function
    then: required(
      z.union([z.enum(['continue', 'stop']), z.strictObject({ goto: name })]),
      'What the option does: continue, stop or { goto: ID }.',
    ),
    set: optional(z.record(name, anyValue), 'Variables to set from expressions when the option is chosen.'),
    note: optional(z.enum(['required', 'optional']), 'Whether the answer must come with a note.'),
    consents: optional(
      flag,
      'Whether choosing it counts as consent. By default "approve" does, or else the only option that continues.',
    ),
  });

  const gateInput = z.strictObject({
    type: optional(
      z.enum(['string', 'number', 'boolean', 'array', 'object']),
      "The input's type. If left out, it is the type of the default or the choices, or string.",
    ),
    default: optional(
      anyValue,
      'The value if none is given. May contain ${{ }}. An input with no default is required.',
    ),
    description: optional(z.string(), 'What the person is asked for.'),
    choices: optional(
      z.union([text, z.array(anyValue).check(z.minLength(1))]),
      'A list, or ${{ }} that gives one. An array takes several of them, and any other type takes one.',
    ),
  });

  const review = z.union([name, z.strictObject({ file: text }), z.strictObject({ git: text })]);

  return z.strictObject({
    checkpoint: required(text, 'The question that the run waits for. May contain ${{ }}.'),
    ...anyStep,
    options: optional(z.array(option).check(z.minLength(1)), 'A list of answers. The default is approve and reject.'),
    auto_advance: optional(
      z.strictObject({
        option: required(name, 'The option that the timer chooses.'),
        after: required(duration, 'How long a person has to answer: 1s or more.'),
      }),
      'Lets a timer answer if nobody does: { option, after }.',
    ),
    reviews: optional(
      z.array(review),
      'A list of what is shown and approved: step ids, { file: PATH } or { git: PATH }. May contain ${{ }}.',
    ),
    answer_by: optional(
      z.array(z.enum(ANSWERERS)).check(z.minLength(1)),
      'A list of who may answer: person, agent or program. The default is [person].',
    ),
    commit_message: optional(text, 'The message for the commit of an approved checkout. May contain ${{ }}.'),
    approvers: optional(
      z.array(personName).check(z.minLength(1)),
      'A list of the people and groups who may answer. The default is any person.',
    ),
    approvals: optional(positiveInt, 'How many different people must approve. The default is 1.'),
    prevent_self_review: optional(flag, 'Whoever started the run may not answer.'),
    signed: optional(flag, 'Each answer needs a passkey.'),
    remind: optional(duration, 'How often to repeat the notice to those who have not answered, such as 4h.'),
    inputs: optional(z.record(name, z.nullable(gateInput)), 'Values that the person fills in, read as steps.ID.json.'),
    editable: optional(
      z.union([text, z.strictObject({ file: text })]),
      "A reviewed text that a person may correct as they approve: STEP for a step's text, STEP/FILE for its file, or { file: PATH }.",
    ),
    supersede: optional(flag, 'A newer run that reaches this gate stops an older one that waits at it.'),
  });
}
