import * as z from 'zod/mini';
import type { Choice } from '../../../core/decisions/decision.ts';
import { optional } from '../../../core/yaml/fields.ts';
import { badArguments } from '../calls/bad-arguments.ts';

const MOST_OPTIONS = 12;
const ID_CHARACTERS = 40;

const words = z.string().check(z.trim(), z.minLength(1, 'it is empty'), z.maxLength(200, 'keep it to 200 characters'));
const named = z
  .object({ id: z.optional(words), value: z.optional(words), label: z.optional(words) })
  .check(z.refine(({ id, value, label }) => Boolean(id ?? value ?? label), 'give it an id or a label'));
const option = z.union([words, z.number(), named], 'give text, or {id, label}');

export const options = optional(
  z.array(option).check(z.maxLength(MOST_OPTIONS, `give up to ${MOST_OPTIONS}`)),
  'The answers to choose from. Leave out for an answer in words.',
);

export type Options = z.output<typeof options>;

/** An agent's options as a decision's. An id is something that a person can type, whatever the agent wrote. */
export function choicesFrom(given: Options, effect: string): Choice[] {
  if (!given?.length) return [{ id: 'answer', label: 'Answer in a note', effect, needsNote: true }];
  const choices = given.map((entry, index): Choice => {
    const { id, value, label } = typeof entry === 'object' ? entry : ({ id: String(entry) } as z.output<typeof named>);
    const name = id ?? value ?? label ?? '';
    return { id: typeable(name) || String(index + 1), label: label ?? name, effect };
  });
  if (new Set(choices.map(({ id }) => id)).size === choices.length) return choices;
  throw badArguments('Two options read alike. Give each its own id: {id, label}.');
}

/** With no options, a yield takes the answers of a gate that has none, or one in words. */
export function yieldChoices(given: Options): Choice[] {
  const effect = 'is told to the step, which goes on';
  return [...(given?.length ? [] : choicesFrom(['approve', 'reject'], effect)), ...choicesFrom(given, effect)];
}

function typeable(id: string): string {
  if (/^\w[\w.-]*$/.test(id) && id.length <= ID_CHARACTERS) return id;
  const parts = id.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return [...parts.join('-')].slice(0, ID_CHARACTERS).join('').replace(/-$/, '');
}
